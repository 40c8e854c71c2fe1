import { BufferGeometry, DoubleSide, ShaderMaterial, Sphere, type IUniform } from "three";
import { LIGHTS, SHADOW_DEPTH } from "./lights";
import { RAMP } from "./paint";
import common from "./shaders/common.glsl";
import lights from "./shaders/lights.glsl";
import paint from "./shaders/paint.glsl";
import { TABLE_WIDTH } from "./table";

export type Uniforms = Record<string, IUniform>;

/** LIT is shaded by the lights, FLAT has only a colour, and PLAIN not even that. */
export type Finish = "LIT" | "FLAT" | "PLAIN";

export function material(vertex: string, fragment: string, uniforms: Uniforms, finish: Finish) {
  const lighting = finish === "LIT" ? lights : "";
  return new ShaderMaterial({
    vertexShader: common + (finish === "PLAIN" ? "" : paint) + lighting + vertex,
    fragmentShader: common + lighting + fragment,
    uniforms,
    side: DoubleSide,
    defines: {
      [finish]: true,
      TABLE_WIDTH,
      RAMP_STOPS: RAMP.length,
      LIGHTS: LIGHTS.length,
      SHADOW_DEPTH: SHADOW_DEPTH.toFixed(1),
    },
  });
}

/** A geometry without attributes, whose vertices find their own data. It is never culled. */
export function bareGeometry(vertices = 0): BufferGeometry {
  const geometry = new BufferGeometry();
  geometry.boundingSphere = new Sphere(undefined, Infinity);
  geometry.setDrawRange(0, vertices);
  return geometry;
}
