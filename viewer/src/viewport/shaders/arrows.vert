// A line from each point along the painted vector.
uniform sampler2D points;
uniform float seconds;

out vec3 colour;

void main() {
  int point = gl_VertexID / 2;
  float end = float(gl_VertexID % 2);
  vec3 place = row(points, point).xyz + end * seconds * row(paintTable, point).xyz;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(place, 1.0);
  colour = paint(ivec3(point), vec3(1.0)) * (0.55 + 0.45 * end);
}
