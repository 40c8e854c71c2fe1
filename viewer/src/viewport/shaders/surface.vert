// A vertex is a face's corner, so attributes of points, faces and corners can all be shown.
uniform sampler2D points, pointNormals, faceNormals, pointOfCorner, faceOfCorner, uvs;
uniform vec3 plainColour;
uniform bool hasCoat;

out vec3 colour, place, cornerNormal;
out vec2 imagePlace;
flat out int showsCoat;

void main() {
#ifdef MAPPED
  int corner = mappedCorner();
#else
  int corner = gl_VertexID;
#endif
  int point = indexAt(pointOfCorner, corner);
  place = (modelMatrix * vec4(row(points, point).xyz, 1.0)).xyz;
  gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
#ifndef PLAIN
  int face = indexAt(faceOfCorner, corner);
  vec3 smoothed = row(pointNormals, point).xyz;
  vec3 facet = row(faceNormals, face).xyz;
  // Smooth, except across edges so sharp that the mesh must mean them.
  bool isSmooth = dot(smoothed, facet) > 0.76 * length(smoothed);
  cornerNormal = mat3(modelMatrix) * (isSmooth ? normalize(smoothed) : facet);
  colour = paint(ivec3(point, face, corner), plainColour);
  vec2 own = row(uvs, corner).xy;
  imagePlace = vec2(own.x, 1.0 - own.y);
  showsCoat = int(hasCoat && paintMode == 0);
#endif
}
