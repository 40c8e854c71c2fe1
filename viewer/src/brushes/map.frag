// Samples as operators/library/surface/painted.c does.
uniform sampler2D texels;
uniform int mapKind;

flat in ivec2 grid;
in vec2 inTriangle;

vec3 texelAt(int i, int j) {
  return row(texels, grid.y + j * (grid.x + 1) - j * (j - 1) / 2 + i).xyz;
}

vec3 mappedColour(vec3 plain) {
  vec2 at = inTriangle * float(grid.x);
  int j = clamp(int(at.y), 0, grid.x - 1);
  int i = clamp(int(at.x), 0, grid.x - 1 - j);
  at -= vec2(i, j);
  bool isUpper = at.x + at.y > 1.0 && i + j + 1 < grid.x;
  vec3 weights = isUpper ? vec3(at.x + at.y - 1.0, 1.0 - at.yx) : vec3(1.0 - at.x - at.y, at);
  mat3 around = mat3(isUpper ? texelAt(i + 1, j + 1) : texelAt(i, j), texelAt(i + 1, j), texelAt(i, j + 1));
  if (mapKind == 0) return ramp((around * weights).x);
  if (mapKind == 1) return pow(max(around * weights, 0.0), vec3(1.0 / 2.2));
  vec3 regions = vec3(around[0].x, around[1].x, around[2].x);
  vec3 votes;
  for (int k = 0; k < 3; k++) votes[k] = dot(weights, vec3(equal(regions, vec3(regions[k]))));
  float region = votes.x >= max(votes.y, votes.z) ? regions.x : votes.y >= votes.z ? regions.y : regions.z;
  return region == 0.0 ? plain : category(region);
}
