// A mesh's own materials. The faces of each are drawn together, with its base colour and image.
import { Vector3, type BufferGeometry, type ShaderMaterial } from "three";
import { findArray, type Attribute, type Numbers, type Value } from "../session/protocol";
import { Image } from "./image";

const BASE_COLOUR = "base_color:";

interface Coat {
  colour: Numbers;
  faces: Numbers;
  file: Numbers | undefined;
}

function coatsOf(value: Value): Coat[] {
  const isColour = ({ domain, name, components }: Attribute) =>
    !domain && name.startsWith(BASE_COLOUR) && components === 3;
  const hasUvs = findArray(value, "uv", "corner") !== undefined;
  return value.arrays.filter(isColour).flatMap(({ name, data }) => {
    const own = name.slice(BASE_COLOUR.length);
    const faces = findArray(value, `material:${own}`, "face")?.data;
    const file = hasUvs ? findArray(value, `image:${own}`)?.data : undefined;
    return faces ? { colour: data, faces, file } : [];
  });
}

export function hasCoats(value: Value): boolean {
  return coatsOf(value).length > 0;
}

function sameCoats(a: Coat[], b: Coat[]): boolean {
  const arrays = (coats: Coat[]) =>
    coats.flatMap(({ colour, faces, file }) => [colour, faces, file]);
  const [first, second] = [arrays(a), arrays(b)];
  return first.length === second.length && first.every((array, at) => array === second[at]);
}

export class Coats {
  /** The first is for faces that have no material. */
  readonly looks: ShaderMaterial[];
  private coats: Coat[] = [];
  private images = new Map<Numbers, Image>();

  constructor(
    private readonly newLook: () => ShaderMaterial,
    private readonly redraw: () => void,
  ) {
    this.looks = [newLook()];
  }

  /** Returns whether anything changed. */
  load(value: Value): boolean {
    const coats = coatsOf(value);
    if (sameCoats(coats, this.coats)) return false;
    this.coats = coats;
    const unused = this.images;
    this.images = new Map();
    const looks = coats.map(({ colour, file }) => {
      const look = this.newLook();
      look.uniforms.hasCoat = { value: true };
      look.uniforms.coatColour = { value: new Vector3().fromArray(colour) };
      if (file) {
        const image = this.images.get(file) ?? unused.get(file) ?? new Image(file, this.redraw);
        unused.delete(file);
        this.images.set(file, image);
        look.uniforms.coatImage = image;
      }
      return look;
    });
    for (const each of [...this.looks.splice(1, Infinity, ...looks), ...unused.values()]) {
      each.dispose();
    }
    return true;
  }

  /** Sorts triangles of corners by their look, and makes those the geometry's groups. */
  group(indices: Uint32Array, faceOfCorner: Numbers, geometry: BufferGeometry): Uint32Array {
    geometry.clearGroups();
    if (this.coats.length === 0) {
      geometry.addGroup(0, indices.length, 0);
      return indices;
    }
    const lookOfFace = new Uint32Array(this.coats[0]?.faces.length ?? 0);
    this.coats.forEach(({ faces }, coat) => {
      for (let face = 0; face < faces.length; face++) {
        if ((faces[face] ?? 0) > 0.5) lookOfFace[face] = coat + 1;
      }
    });
    const groups = this.looks.map((): number[] => []);
    for (const corner of indices) groups[lookOfFace[faceOfCorner[corner] ?? 0] ?? 0]?.push(corner);
    const sorted = new Uint32Array(indices.length);
    let start = 0;
    groups.forEach((corners, look) => {
      sorted.set(corners, start);
      if (corners.length) geometry.addGroup(start, corners.length, look);
      start += corners.length;
    });
    return sorted;
  }

  dispose(): void {
    for (const image of this.images.values()) image.dispose();
  }
}
