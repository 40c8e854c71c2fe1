// The ways in which a value is drawn. Each keeps its arrays on the GPU from picture to picture.
import {
  BufferAttribute,
  EqualStencilFunc,
  LineSegments,
  Matrix4,
  Mesh,
  Points,
  ReplaceStencilOp,
  Vector3,
  type BufferGeometry,
  type ShaderMaterial,
} from "three";
import { mappedSurface } from "../brushes/map";
import { findArray, type Value } from "../session/protocol";
import { Coats } from "./coats";
import { WHITE } from "./image";
import { SHADOW_SIZE } from "./lights";
import { bareGeometry, material, type Uniforms } from "./material";
import { Paint } from "./paint";
import type { Colour, Item } from "./plan";
import arrowsVertex from "./shaders/arrows.vert";
import depthFragment from "./shaders/depth.frag";
import dotsFragment from "./shaders/dots.frag";
import dotsVertex from "./shaders/dots.vert";
import flatFragment from "./shaders/flat.frag";
import hairFragment from "./shaders/hair.frag";
import strandsVertex from "./shaders/strands.vert";
import surfaceFragment from "./shaders/surface.frag";
import surfaceVertex from "./shaders/surface.vert";
import { owners, Table } from "./table";
import { faceIndices, normalsOf, MOST_THINNING, ribbonsOf } from "./topology";

type Shape = (Mesh | Points | LineSegments) & { material: ShaderMaterial | ShaderMaterial[] };

export interface Drawable {
  shape: Shape;
  /** Its shadow caster. */
  caster?: Shape;
  load: (item: Item, pixelRatio: number) => void;
  /** Draws only one strand in so many, where there are enough. Returns whether it left any out. */
  thin?: (thinning: number) => boolean;
  coats?: Coats;
}

/** From this many strands on, hair is dense enough to be seen at its true width. */
const DENSE_STRANDS = 30_000;
/** Thinning leaves this many strands, and a quarter of those drawn cast shadows. */
const FEWEST_STRANDS = 500;
const SHADOW_THINNING = 4;

export function dispose({ shape, caster, coats }: Drawable): void {
  for (const each of caster ? [shape, caster] : [shape]) {
    for (const look of [each.material].flat() as ShaderMaterial[]) {
      for (const uniform of Object.values(look.uniforms)) {
        if (uniform instanceof Table) uniform.value.dispose();
      }
      look.dispose();
    }
    each.geometry.dispose();
  }
  coats?.dispose();
}

export function place({ shape, caster }: Drawable, matrix = new Matrix4()): void {
  for (const each of caster ? [shape, caster] : [shape]) {
    Object.assign(each, { matrix, matrixAutoUpdate: false, matrixWorldNeedsUpdate: true });
  }
}

/** Marks show through hair but not through meshes: they come between the two, and mask the hair. */
function asMark<T extends Shape>(shape: T): T {
  Object.assign(shape.material, {
    stencilWrite: true,
    stencilRef: 1,
    stencilZPass: ReplaceStencilOp,
  });
  shape.renderOrder = 1;
  return shape;
}

function behindMarks<T extends Shape>(shape: T): T {
  Object.assign(shape.material, {
    stencilWrite: true,
    stencilRef: 0,
    stencilFunc: EqualStencilFunc,
  });
  shape.renderOrder = 2;
  return shape;
}

function setIndices(indices: Uint32Array, geometries: BufferGeometry[]): void {
  const index = new BufferAttribute(indices, 1);
  for (const geometry of geometries) {
    geometry.dispose();
    geometry.setIndex(index).setDrawRange(0, indices.length);
  }
}

function loadPoints(table: Table, value: Value): number {
  const points = findArray(value, "P", "point");
  table.load(points?.data, 3);
  return points?.count ?? 0;
}

function colourUniform() {
  return { value: new Vector3() };
}

function setColour(uniform: { value: Vector3 }, colour: Colour): void {
  uniform.value.fromArray(colour);
}

function strands(shared: Uniforms, lit: boolean): Drawable {
  const paint = new Paint();
  const own = {
    points: new Table(),
    widths: new Table(),
    offsets: new Table(),
    strandOfPoint: new Table(),
    ids: new Table(),
    clumps: new Table(),
    hasIds: { value: false },
    widthScale: { value: 0 },
    leastPixels: { value: 1 },
    rootColour: colourUniform(),
    tipColour: colourUniform(),
  };
  const inShadow = { widthScale: { value: 1 }, leastPixels: { value: 0.25 } };
  const uniforms = { ...shared, ...paint.uniforms, ...own };
  const shadowUniforms = { ...own, ...inShadow, viewHeight: { value: SHADOW_SIZE } };
  const look = lit
    ? material(strandsVertex, hairFragment, uniforms, "LIT")
    : material(strandsVertex, flatFragment, uniforms, "FLAT");
  const shape = (lit ? behindMarks : asMark)(new Mesh(bareGeometry(), look));
  const shadow = material(strandsVertex, depthFragment, shadowUniforms, "PLAIN");
  const caster = lit ? new Mesh(bareGeometry(), shadow) : undefined;

  let ribbons = ribbonsOf(new Int32Array(1));
  let [count, total, leastPixels] = [1, 1, 1];

  /** Thinned hair is widened to stay nearly as full. */
  function thin(wanted: number): boolean {
    const most = Math.min(
      2 ** Math.floor(Math.log2(Math.max(count / FEWEST_STRANDS, 1))),
      MOST_THINNING,
    );
    const [seen, lighted] = [Math.min(wanted, most), Math.min(wanted * SHADOW_THINNING, most)];
    shape.geometry.setDrawRange(0, ribbons.countFor(seen));
    caster?.geometry.setDrawRange(0, ribbons.countFor(lighted));
    own.widthScale.value = Math.max((seen * total) / count, 1) ** 0.9;
    own.leastPixels.value = leastPixels * Math.min(own.widthScale.value, 4) ** 0.75;
    inShadow.widthScale.value = (own.widthScale.value * lighted) / seen;
    return seen > 1;
  }

  function load({ value, painting, colour, tipColour }: Item, pixelRatio: number): void {
    const offsets = findArray(value, "offsets")?.data ?? new Int32Array(1);
    [count, total] = [Math.max(offsets.length - 1, 1), value.total];
    if (own.offsets.load(offsets)) {
      ribbons = ribbonsOf(offsets);
      own.strandOfPoint.load(owners(offsets));
      setIndices(ribbons.indices, caster ? [shape.geometry, caster.geometry] : [shape.geometry]);
    }
    const ids = findArray(value, "id", "curve")?.data;
    loadPoints(own.points, value);
    own.widths.load(findArray(value, "width", "point")?.data);
    own.ids.load(ids);
    own.clumps.load(findArray(value, "clump_id", "curve")?.data);
    own.hasIds.value = ids !== undefined;
    // A few guides are kept from vanishing.
    const sparseness = 1 - Math.min(value.total / DENSE_STRANDS, 1) ** 0.5;
    own.leastPixels.value = leastPixels = lit
      ? 0.2 + 1.2 * sparseness * pixelRatio
      : 1.6 * pixelRatio;
    setColour(own.rootColour, colour);
    setColour(own.tipColour, tipColour ?? colour);
    paint.load(painting);
  }
  return { shape, caster, load, thin: lit ? thin : undefined };
}

function surface(shared: Uniforms, redraw: () => void): Drawable {
  const paint = new Paint();
  const own = {
    points: new Table(),
    pointNormals: new Table(),
    faceNormals: new Table(),
    pointOfCorner: new Table(),
    faceOfCorner: new Table(),
    uvs: new Table(),
    plainColour: colourUniform(),
  };
  const geometry = bareGeometry();
  const uniforms = { ...shared, ...paint.uniforms, ...own };
  const bare = {
    hasCoat: { value: false },
    coatColour: colourUniform(),
    coatImage: { value: WHITE },
  };
  const newLook = () => material(surfaceVertex, surfaceFragment, { ...uniforms, ...bare }, "LIT");
  const coats = new Coats(newLook, redraw);
  let faces: unknown;

  function load({ value, painting, colour }: Item): void {
    const [offsets, vertices, points] = ["offsets", "vertices", "P"].map(
      (name) => findArray(value, name)?.data,
    );
    if (!offsets || !vertices || !points) return;
    const mesh = { offsets, vertices, points };
    const rebuilt = own.pointOfCorner.load(vertices) || offsets !== faces;
    faces = offsets;
    if (coats.load(value) || rebuilt) {
      const faceOfCorner = owners(offsets);
      own.faceOfCorner.load(faceOfCorner);
      setIndices(coats.group(faceIndices(mesh), faceOfCorner, geometry), [geometry]);
    }
    own.uvs.load(findArray(value, "uv", "corner")?.data, 2);
    if (own.points.load(points, 3) || rebuilt) {
      const normals = normalsOf(mesh);
      own.pointNormals.load(normals.points, 3);
      own.faceNormals.load(normals.faces, 3);
    }
    setColour(own.plainColour, colour);
    paint.load(painting);
  }
  return {
    shape: new Mesh(geometry, coats.looks),
    caster: new Mesh(geometry, material(surfaceVertex, depthFragment, own, "PLAIN")),
    load,
    coats,
  };
}

function dots(): Drawable {
  const paint = new Paint();
  const own = {
    points: new Table(),
    strandOfPoint: new Table(),
    pixels: { value: 1 },
    plainColour: colourUniform(),
  };
  const look = material(dotsVertex, dotsFragment, { ...paint.uniforms, ...own }, "FLAT");
  const shape = asMark(new Points(bareGeometry(), look));

  function load({ value, painting, colour }: Item, pixelRatio: number): void {
    const count = loadPoints(own.points, value);
    const offsets =
      painting?.attribute?.domain === "curve" ? findArray(value, "offsets") : undefined;
    own.strandOfPoint.load(offsets && owners(offsets.data));
    own.pixels.value = pixelRatio * (count < 3000 ? 5 : count < 30_000 ? 3.5 : 2);
    shape.geometry.setDrawRange(0, count);
    setColour(own.plainColour, colour);
    paint.load(painting);
  }
  return { shape, load };
}

function arrows(): Drawable {
  const paint = new Paint();
  const own = { points: new Table(), seconds: { value: 0 } };
  const look = material(arrowsVertex, flatFragment, { ...paint.uniforms, ...own }, "FLAT");
  const shape = asMark(new LineSegments(bareGeometry(), look));

  function load({ value, painting, seconds = 0 }: Item): void {
    shape.geometry.setDrawRange(0, 2 * loadPoints(own.points, value));
    own.seconds.value = seconds;
    paint.load(painting);
  }
  return { shape, load };
}

export const DRAWABLES: Record<Item["style"], (shared: Uniforms, redraw: () => void) => Drawable> =
  {
    hair: (shared) => strands(shared, true),
    lines: (shared) => strands(shared, false),
    surface,
    map: (shared, redraw) => mappedSurface(surface(shared, redraw)),
    dots,
    arrows,
  };
