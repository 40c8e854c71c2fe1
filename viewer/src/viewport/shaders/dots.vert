uniform sampler2D points, strandOfPoint;
uniform float pixels;
uniform vec3 plainColour;

out vec3 colour;

void main() {
  vec4 seen = modelViewMatrix * vec4(row(points, gl_VertexID).xyz, 1.0);
  // A little towards the eye, or the surface that it lies on would hide half of it.
  gl_Position = projectionMatrix * vec4(seen.xyz * 0.996, 1.0);
  gl_PointSize = pixels;
  colour = paint(ivec3(gl_VertexID, indexAt(strandOfPoint, gl_VertexID), gl_VertexID), plainColour);
}
