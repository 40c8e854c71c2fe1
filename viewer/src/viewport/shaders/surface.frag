uniform vec3 coatColour;
uniform sampler2D coatImage;

in vec3 colour, place, cornerNormal;
in vec2 imagePlace;
flat in int showsCoat;

void main() {
  vec3 eye = normalize(cameraPosition - place);
  vec3 normal = (gl_FrontFacing ? 1.0 : -1.0) * cornerNormal / max(length(cornerNormal), 1e-9);
#ifdef MAPPED
  vec3 albedo = toLinear(mappedColour(colour));
#else
  vec3 coat = clamp(coatColour * texture(coatImage, imagePlace).rgb, 0.0, 1.0);
  vec3 albedo = showsCoat == 1 ? coat : toLinear(colour);
#endif
  vec3 lifted = place + normal * shadowRadius * 0.028;
  float turn = dot(floor(gl_FragCoord.xy), vec2(0.7549, 0.5698));
  vec3 total = vec3(0.0);
  float open = 0.0;
  for (int light = 0; light < LIGHTS; light++) {
    vec2 arriving = visibility(light, lifted, turn, light == 0 ? 8 : 4, 0.008);
    float facing = max(dot(normal, lightDirection[light]), 0.0);
    float gloss = pow(max(dot(normal, normalize(lightDirection[light] + eye)), 0.0), 24.0);
    float lit = mix(arriving.x, arriving.y, 0.35);
    total += lightColour[light] * lit * facing * (0.36 * albedo + 0.02 * gloss);
    open = max(open, arriving.y);
  }
  total += albedo * (0.04 + 0.09 * open) * (1.0 + 0.4 * normal.y);
  gl_FragColor = toDisplay(total);
}
