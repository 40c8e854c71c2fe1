// After Marschner's lobes: a white reflection, a coloured one from inside the strand, a glow from
// light behind it, and a diffuse term for light scattered among many strands.
in vec3 colour, tangent, toEye, direct, scattered;
in vec2 sheen;

float lobe(float angle, float width) {
  return exp(-0.5 * angle * angle / (width * width));
}

void main() {
  vec3 along = tangent / max(length(tangent), 1e-6);
  vec3 eye = normalize(toEye);
  float eyeSine = dot(along, eye);
  vec3 total = colour * (0.02 + 0.06 * max(scattered.x, scattered.y));
  for (int light = 0; light < LIGHTS; light++) {
    float sine = dot(along, lightDirection[light]);
    float cosine = sqrt(max(1.0 - sine * sine, 1e-4));
    float around = (dot(lightDirection[light], eye) - sine * eyeSine) /
                   (cosine * sqrt(max(1.0 - eyeSine * eyeSine, 1e-4)));
    around = clamp(around, -1.0, 1.0);
    float angle = sine + eyeSine + sheen.x;

    vec3 shine = vec3(0.11 * sheen.y * lobe(angle + 0.07, 0.06) * (1.15 - 0.4 * around));
    shine += 0.42 * sheen.y * colour * lobe(angle - 0.16, 0.16) * smoothstep(-0.3, 1.0, around);
    shine += 0.22 * colour * lobe(angle, 0.35) * smoothstep(0.2, -1.0, around);
    vec3 deep = colour / max(max(colour.r, colour.g), max(colour.b, 1e-4));
    vec3 inside = mix(deep, vec3(1.0), scattered[light]) * scattered[light];
    vec3 diffuse = 0.115 * colour * cosine * (direct[light] + inside);
    total += lightColour[light] * (shine * direct[light] + diffuse);
  }
  gl_FragColor = toDisplay(total);
}
