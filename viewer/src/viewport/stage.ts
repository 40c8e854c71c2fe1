// Draws a plan. A picture that stands still is drawn again with the camera and lights nudged, and
// the passes are averaged: that smooths hairs thinner than a pixel and softens the shadows.
import {
  Box3,
  Matrix4,
  Mesh,
  Quaternion,
  Scene,
  Vector2,
  WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { boundsOf, hasJumped, Orbit, sphereAround } from "./camera";
import { dispose, DRAWABLES, place, type Drawable } from "./drawables";
import { Lens } from "./lens";
import { Lights } from "./lights";
import { bareGeometry, material, type Uniforms } from "./material";
import { Pacing } from "./pacing";
import type { Plan } from "./plan";
import backdropFragment from "./shaders/backdrop.frag";
import blendFragment from "./shaders/blend.frag";
import screenVertex from "./shaders/screen.vert";

export interface Setting {
  plan: Plan;
  zUp: boolean;
  grid: boolean;
}

export interface StageEvents {
  /** The rotation from the scene's axes to the camera's. */
  onTurn: (turn: Quaternion) => void;
  onLens: (lens: Lens) => void;
  onDrawn: (plan: Plan) => void;
}

function screenQuad(fragment: string, uniforms: Uniforms, transparent: boolean): Mesh {
  const look = material(screenVertex, fragment, uniforms, "PLAIN");
  Object.assign(look, { depthTest: false, depthWrite: false, transparent, forceSinglePass: true });
  const quad = new Mesh(bareGeometry(3), look);
  quad.renderOrder = -1;
  return quad;
}

export class Stage {
  private readonly renderer: WebGLRenderer;
  private readonly gl: WebGL2RenderingContext;
  private readonly pacing: Pacing;
  private readonly orbit: Orbit;
  private readonly lights = new Lights();
  private readonly scene = new Scene();
  private readonly casters = new Scene();
  private readonly target = new WebGLRenderTarget(1, 1, { samples: 4, stencilBuffer: true });
  private readonly uniforms = {
    ...this.lights.uniforms,
    viewHeight: { value: 1 },
    unproject: { value: new Matrix4() },
    gridStep: { value: 1 },
    gridReach: { value: 0 },
  };
  private readonly blend = { picture: { value: this.target.texture }, weight: { value: 1 } };
  private readonly blender = screenQuad(blendFragment, this.blend, true);

  private drawables = new Map<string, Drawable>();
  private wanted: Setting | undefined;
  private loaded: Setting | undefined;
  private bounds = { all: new Box3(), framed: new Box3(), shadowed: new Box3() };
  private latest: { subject: string; box: Box3 } | undefined;

  private tickRequest = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly events: StageEvents,
  ) {
    this.renderer = new WebGLRenderer({ canvas, depth: false, preserveDrawingBuffer: true });
    this.renderer.autoClear = false;
    this.gl = this.renderer.getContext() as WebGL2RenderingContext;
    this.pacing = new Pacing(this.gl);
    this.orbit = new Orbit(canvas, this.redraw);
    this.scene.add(screenQuad(backdropFragment, this.uniforms, false));
    canvas.addEventListener("webglcontextrestored", this.redraw);
  }

  get isSoftware(): boolean {
    const names = this.gl.getExtension("WEBGL_debug_renderer_info");
    const name: unknown = this.gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? this.gl.RENDERER);
    return /swiftshader|llvmpipe|software|basic render/i.test(String(name));
  }

  show(setting: Setting): void {
    this.wanted = setting;
    this.redraw();
  }

  frameAll(): void {
    this.orbit.frame(this.bounds.framed);
  }

  readonly redraw = (): void => {
    this.pacing.invalidate();
    this.tickRequest ||= requestAnimationFrame(this.tick);
  };

  dispose(): void {
    cancelAnimationFrame(this.tickRequest);
    this.drawables.forEach(dispose);
    this.orbit.dispose();
    this.renderer.dispose();
  }

  private readonly tick = (): void => {
    if (!this.pacing.isDrawing()) {
      if (this.loaded) this.events.onDrawn(this.loaded.plan);
      if (this.pacing.isFinished) {
        this.tickRequest = 0;
        return;
      }
      this.pacing.step((pass, thinning) => this.draw(pass, thinning));
    }
    this.tickRequest = requestAnimationFrame(this.tick);
  };

  private resize(): void {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((size) =>
      Math.max(1, Math.round(size * devicePixelRatio)),
    ) as [number, number];
    if (width === this.target.width && height === this.target.height) return;
    this.renderer.setSize(width, height, false);
    this.target.setSize(width, height);
    this.uniforms.viewHeight.value = height;
    this.orbit.camera.aspect = width / height;
  }

  private load(setting: Setting): void {
    const { items, subject } = setting.plan;
    const unused = this.drawables;
    this.drawables = new Map();
    items.forEach((item, index) => {
      const key = `${item.style} ${items.slice(0, index).filter((i) => i.style === item.style).length}`;
      const drawable = unused.get(key) ?? DRAWABLES[item.style](this.uniforms, this.redraw);
      unused.delete(key);
      drawable.load(item, devicePixelRatio);
      place(drawable, item.matrix);
      this.drawables.set(key, drawable);
      this.scene.add(drawable.shape);
      if (drawable.caster) this.casters.add(drawable.caster);
    });
    for (const drawable of unused.values()) {
      drawable.shape.removeFromParent();
      drawable.caster?.removeFromParent();
      dispose(drawable);
    }
    this.scene.rotation.x = this.casters.rotation.x = setting.zUp ? -Math.PI / 2 : 0;
    this.measure(setting.plan);
    this.loaded = setting;
    if (!this.bounds.framed.isEmpty()) this.keepInSight(`${String(setting.zUp)} ${subject}`);
  }

  private measure({ items }: Plan): void {
    const toWorld = new Matrix4().makeRotationFromEuler(this.scene.rotation);
    const bounds = { all: new Box3(), framed: new Box3(), shadowed: new Box3() };
    for (const item of items) {
      const box = boundsOf(item.value).applyMatrix4(
        toWorld.clone().multiply(item.matrix ?? new Matrix4()),
      );
      bounds.all.union(box);
      if (item.framed) bounds.framed.union(box);
      if (item.style === "hair") bounds.shadowed.union(box);
    }
    if (bounds.shadowed.isEmpty()) bounds.shadowed = bounds.all;
    this.bounds = bounds;
  }

  /** The camera stays where it is from node to node, unless it would show nothing. */
  private keepInSight(subject: string): void {
    const [before, box] = [this.latest, this.bounds.framed];
    this.latest = { subject, box };
    const isNew = before && (subject !== before.subject || hasJumped(before.box, box));
    if (!before || (isNew && this.orbit.hasLost(box))) this.frameAll();
  }

  private draw(pass: number, thinning: number): boolean {
    const { renderer, target, orbit, uniforms } = this;
    const { camera } = orbit;
    this.resize();
    if (this.wanted && this.wanted !== this.loaded) this.load(this.wanted);
    const thinned = [...this.drawables.values()].map(({ thin }) => thin?.(thinning));

    // A low-discrepancy walk over the pixel, starting at its middle.
    const [x, y] = [((0.5 + pass * 0.7549) % 1) - 0.5, ((0.5 + pass * 0.5698) % 1) - 0.5];
    camera.setViewOffset(target.width, target.height, x, y, target.width, target.height);
    orbit.clip(this.bounds.all);
    uniforms.unproject.value.multiplyMatrices(camera.matrixWorld, camera.projectionMatrixInverse);
    uniforms.gridStep.value = 10 ** Math.floor(Math.log10(orbit.distance / 4));
    uniforms.gridReach.value = this.loaded?.grid ? 3 * orbit.distance : 0;

    const shadowed = sphereAround(this.bounds.shadowed);
    shadowed.radius *= 1.15;
    this.lights.cast(renderer, this.casters, camera, shadowed, pass);
    renderer.setRenderTarget(target);
    renderer.clear();
    renderer.render(this.scene, camera);
    this.blend.weight.value = 1 / (pass + 1);
    renderer.setRenderTarget(null);
    renderer.render(this.blender, camera);

    if (pass === 0) this.tellOfCamera();
    return thinned.includes(true);
  }

  private tellOfCamera(): void {
    const { canvas, events, scene } = this;
    const { quaternion, projectionMatrix, matrixWorldInverse } = this.orbit.camera;
    const toClip = projectionMatrix
      .clone()
      .multiply(matrixWorldInverse)
      .multiply(scene.matrixWorld);
    events.onTurn(quaternion.clone().invert().multiply(scene.quaternion));
    events.onLens(new Lens(toClip, new Vector2(canvas.clientWidth, canvas.clientHeight)));
  }
}
