// Geometry arrives in tables: float textures that a vertex reads by index.
vec4 row(sampler2D table, int index) {
  return texelFetch(table, ivec2(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

int indexAt(sampler2D table, int index) {
  return int(row(table, index).x);
}

vec3 random3(float seed) {
  uint bits = uint(int(seed)) * 0x9e3779b1u + 0x7f4a7c15u;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return vec3(uvec3(bits >> 22, bits >> 12, bits >> 2) & 1023u) / 1023.0;
}

vec3 toLinear(vec3 colour) {
  return pow(colour, vec3(2.2));
}

vec4 toDisplay(vec3 light) {
  return vec4(pow(1.0 - exp(-1.25 * light), vec3(1.0 / 2.2)), 1.0);
}
