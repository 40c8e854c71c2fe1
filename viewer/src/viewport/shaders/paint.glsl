// Colours from an attribute. The numbers of the modes and domains are those in paint.ts.
uniform sampler2D paintTable;
uniform int paintMode;
uniform int paintDomain;
uniform vec2 paintRange;
uniform vec3 paintRamp[RAMP_STOPS];

vec3 ramp(float value) {
  float t = clamp((value - paintRange.x) / max(paintRange.y - paintRange.x, 1e-30), 0.0, 1.0);
  float place = t * float(RAMP_STOPS - 1);
  int stop = min(int(place), RAMP_STOPS - 2);
  return mix(paintRamp[stop], paintRamp[stop + 1], place - float(stop));
}

vec3 category(float value) {
  vec3 dice = random3(value);
  vec3 hue = clamp(abs(fract(dice.x + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
  return value < 0.0 ? vec3(0.5) : mix(vec3(1.0), hue, 0.45 + 0.35 * dice.y) * (0.7 + 0.3 * dice.z);
}

// `at` holds the vertex's point, its curve or face, and its corner. Colours are sRGB.
vec3 paint(ivec3 at, vec3 plain) {
  if (paintMode == 0) return plain;
  vec3 value = row(paintTable, at[paintDomain]).xyz;
  if (paintMode == 1) return ramp(value.x);
  if (paintMode == 2) return ramp(length(value));
  return paintMode == 3 ? category(value.x) : pow(max(value, 0.0), vec3(1.0 / 2.2));
}
