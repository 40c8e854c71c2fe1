// A soft studio wall, and the ground plane as a grid that fades with distance.
uniform mat4 unproject;
uniform float gridStep, gridReach;

in vec2 screen;

float lines(vec2 at) {
  vec2 pixels = abs(fract(at - 0.5) - 0.5) / fwidth(at);
  return (1.0 - min(min(pixels.x, pixels.y), 1.0)) * smoothstep(0.3, 0.05, length(fwidth(at)));
}

void main() {
  float edge = smoothstep(0.0, 0.85, length(screen - vec2(0.5, 0.56)));
  vec3 wall = mix(vec3(0.215, 0.25, 0.29), vec3(0.095, 0.108, 0.13), edge);

  vec4 far = unproject * vec4(2.0 * screen - 1.0, 0.0, 1.0);
  vec3 ray = normalize(far.xyz / far.w - cameraPosition);
  float reach = -cameraPosition.y / ray.y;
  vec2 ground = (cameraPosition + reach * ray).xz / gridStep;
  float grid = 0.05 * lines(ground) + 0.08 * lines(ground / 10.0);
  if (reach > 0.0 && reach < gridReach) wall += grid * smoothstep(1.0, 0.2, reach / gridReach);
  gl_FragColor = vec4(wall + (random3(gl_FragCoord.x + 4099.0 * gl_FragCoord.y).x - 0.5) / 255.0, 1.0);
}
