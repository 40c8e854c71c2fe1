in vec3 colour;

void main() {
  float radius = 2.0 * length(gl_PointCoord - 0.5);
  if (radius > 1.0) discard;
  gl_FragColor = vec4(colour * (1.0 - 0.45 * radius * radius), 1.0);
}
