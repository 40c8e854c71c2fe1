uniform sampler2D picture;
uniform float weight;

in vec2 screen;

void main() {
  gl_FragColor = vec4(texture(picture, screen).rgb, weight);
}
