// Two vertices to a point, pushed apart so that the ribbon faces the camera.
uniform sampler2D points, widths, offsets, strandOfPoint, ids, clumps;
uniform float widthScale, leastPixels, viewHeight;
uniform vec3 rootColour, tipColour;
uniform bool hasIds;

out vec3 colour, tangent, toEye, direct, scattered;
out vec2 sheen;

void main() {
  int point = gl_VertexID / 2;
  int strand = indexAt(strandOfPoint, point);
  int first = indexAt(offsets, strand);
  int last = indexAt(offsets, strand + 1) - 1;
  vec3 place = (modelMatrix * vec4(row(points, point).xyz, 1.0)).xyz;
  vec3 chord = row(points, min(point + 1, last)).xyz - row(points, max(point - 1, first)).xyz;
  tangent = mat3(modelMatrix) * chord / max(length(chord), 1e-18);

  vec3 seen = (viewMatrix * vec4(place, 1.0)).xyz;
  vec3 across = cross(mat3(viewMatrix) * tangent, isOrthographic ? vec3(0.0, 0.0, -1.0) : seen);
  float pixel = (isOrthographic ? 2.0 : -2.0 * seen.z) / (projectionMatrix[1][1] * viewHeight);
  float width = max(row(widths, point).x * widthScale, leastPixels * pixel);
  seen += (float(gl_VertexID % 2) - 0.5) * width * across / max(length(across), 1e-18);
  gl_Position = projectionMatrix * vec4(seen, 1.0);

#ifndef PLAIN
  float u = float(point - first) / float(max(last - first, 1));
  colour = paint(ivec3(point, strand, point), mix(rootColour, tipColour, u * u));
#endif
#ifdef LIT
  vec3 own = random3(hasIds ? row(ids, strand).x : float(strand));
  vec3 lock = random3(row(clumps, strand).x + 7.0);
  float pigment = paintMode == 0 ? 0.8 + 0.24 * own.x + 0.26 * lock.x : 1.0;
  colour = pow(toLinear(colour), vec3(pigment));
  sheen = vec2(0.07 * own.y + 0.13 * lock.y - 0.1, 0.3 + 0.8 * own.z * own.z + 0.8 * lock.z);
  if (paintMode != 0 && paintMode != 5) sheen.y *= 0.25;
  toEye = cameraPosition - place;
  for (int light = 0; light < LIGHTS; light++) {
    vec2 arriving = visibility(light, place, own.y + 0.618 * float(point - first), 3, 0.0035);
    direct[light] = arriving.x;
    scattered[light] = arriving.y;
  }
#endif
}
