// A key, a fill and a rim light that move with the camera, and their shadow maps.
import {
  DepthTexture,
  Matrix4,
  OrthographicCamera,
  Vector3,
  WebGLRenderTarget,
  type Camera,
  type Scene,
  type Sphere,
  type WebGLRenderer,
} from "three";

export const SHADOW_SIZE = 1024;
/** The depth of a shadow map, in radii of what it covers. */
export const SHADOW_DEPTH = 6;

/** Directions are the camera's; `size` is how far a shadow wanders as the picture is refined. */
export const LIGHTS = [
  { direction: new Vector3(-0.4, 0.75, 0.55), colour: new Vector3(3.2, 3.0, 2.7), size: 0.1 },
  { direction: new Vector3(0.85, 0.05, 0.5), colour: new Vector3(0.85, 0.9, 1.0), size: 0.22 },
  { direction: new Vector3(0.6, 0.55, -0.7), colour: new Vector3(2.0, 2.0, 2.1), size: 0.12 },
];

export class Lights {
  private readonly maps = new WebGLRenderTarget(SHADOW_SIZE * LIGHTS.length, SHADOW_SIZE, {
    depthTexture: new DepthTexture(SHADOW_SIZE * LIGHTS.length, SHADOW_SIZE),
  });
  private readonly eye = new OrthographicCamera();

  readonly uniforms = {
    lightDirection: { value: LIGHTS.map(() => new Vector3()) },
    lightColour: { value: LIGHTS.map(({ colour }) => colour) },
    shadowMatrix: { value: LIGHTS.map(() => new Matrix4()) },
    shadowMaps: { value: this.maps.depthTexture },
    shadowRadius: { value: 1 },
    pass: { value: 0 },
  };

  cast(
    renderer: WebGLRenderer,
    casters: Scene,
    camera: Camera,
    around: Sphere,
    pass: number,
  ): void {
    const { eye, maps, uniforms } = this;
    const { center, radius } = around;
    uniforms.shadowRadius.value = radius;
    uniforms.pass.value = pass;
    Object.assign(eye, { left: -radius, right: radius, top: radius, bottom: -radius });
    Object.assign(eye, { near: 0, far: SHADOW_DEPTH * radius });
    eye.updateProjectionMatrix();
    const wander = new Vector3(Math.cos(pass * 2.4), Math.sin(pass * 2.4), 0);
    LIGHTS.forEach(({ direction, size }, index) => {
      const towards = direction.clone().addScaledVector(wander, pass ? size : 0);
      towards.normalize().applyQuaternion(camera.quaternion);
      eye.position.copy(center).addScaledVector(towards, (SHADOW_DEPTH * radius) / 2);
      eye.lookAt(center);
      eye.updateMatrixWorld();
      uniforms.lightDirection.value[index]
        ?.copy(direction)
        .normalize()
        .applyQuaternion(camera.quaternion);
      uniforms.shadowMatrix.value[index]
        ?.copy(eye.projectionMatrix)
        .multiply(eye.matrixWorldInverse);
      maps.viewport.set(index * SHADOW_SIZE, 0, SHADOW_SIZE, SHADOW_SIZE);
      renderer.setRenderTarget(maps);
      if (index === 0) renderer.clear();
      renderer.render(casters, eye);
    });
  }
}
