// One triangle that covers the screen.
out vec2 screen;

void main() {
  screen = 2.0 * vec2(gl_VertexID % 2, gl_VertexID / 2);
  gl_Position = vec4(2.0 * screen - 1.0, 1.0, 1.0);
}
