// A vertex is a face's corner, so attributes of points, faces and corners can all be shown.
uniform sampler2D points, normals, pointOfCorner, faceOfCorner;
uniform vec3 plainColour;

out vec3 colour, place, smoothNormal;

void main() {
  int point = indexAt(pointOfCorner, gl_VertexID);
  place = (modelMatrix * vec4(row(points, point).xyz, 1.0)).xyz;
  gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
#ifndef PLAIN
  smoothNormal = mat3(modelMatrix) * row(normals, point).xyz;
  colour = paint(ivec3(point, indexAt(faceOfCorner, gl_VertexID), gl_VertexID), plainColour);
#endif
}
