// Each light has a map of the first surface that it meets. Hair lets light in, so a point is
// shadowed by how deep it lies below that surface.
uniform vec3 lightDirection[LIGHTS];
uniform vec3 lightColour[LIGHTS];
uniform mat4 shadowMatrix[LIGHTS];
uniform sampler2D shadowMaps;
uniform float shadowRadius;
uniform float pass;

// The share of light that arrives directly, and the share that arrives scattered through hair.
vec2 visibility(int light, vec3 place, float turn, int taps, float blur) {
  vec3 at = (shadowMatrix[light] * vec4(place, 1.0)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(at.xy - 0.5), vec2(0.48)))) return vec2(1.0);
  vec2 sum = vec2(0.0);
  for (int tap = 0; tap < taps; tap++) {
    float angle = 6.2832 * turn + 2.4 * (float(tap) + 1.7 * pass);
    vec2 offset = blur * sqrt((float(tap) + 0.5) / float(taps)) * vec2(cos(angle), sin(angle));
    vec2 uv = vec2((at.x + offset.x + float(light)) / float(LIGHTS), at.y + offset.y);
    float depth = (at.z - textureLod(shadowMaps, uv, 0.0).x) * SHADOW_DEPTH;
    sum += exp(-max(depth - 0.005, 0.0) * vec2(70.0, 17.0));
  }
  return sum / float(taps);
}
