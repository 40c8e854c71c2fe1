// Draws a skin with a painted map, whose texels each pixel looks up for itself.
import { Mesh } from "three";
import { findArray } from "../session/protocol";
import type { Drawable } from "../viewport/drawables";
import { bareGeometry, material } from "../viewport/material";
import type { Item } from "../viewport/plan";
import paint from "../viewport/shaders/paint.glsl";
import surfaceFragment from "../viewport/shaders/surface.frag";
import surfaceVertex from "../viewport/shaders/surface.vert";
import { Table } from "../viewport/table";
import mapFragment from "./map.frag";
import mapVertex from "./map.vert";
import { tableName } from "./target";

const KINDS = ["amount", "color", "region"];

/** The plain surface loads the mesh, and casts the shadow. */
export function mappedSurface(plain: Drawable): Drawable {
  const own = { grids: new Table(), texels: new Table(), mapKind: { value: 0 } };
  const uniforms = { ...plain.coats?.looks[0]?.uniforms, ...own };
  const [vertex, fragment] = [mapVertex + surfaceVertex, paint + mapFragment + surfaceFragment];
  const shape = new Mesh(bareGeometry(), material(vertex, fragment, uniforms, "LIT"));
  shape.material.defines.MAPPED = true;

  function load(item: Item, pixelRatio: number): void {
    const tableOf = (table: string) =>
      findArray(item.value, tableName(item.map?.name ?? "", table));
    const [grids, texels] = [tableOf("grids"), tableOf("texels")];
    plain.load(item, pixelRatio);
    own.grids.load(grids?.data);
    own.texels.load(texels?.data, texels?.components);
    own.mapKind.value = KINDS.indexOf(item.map?.kind ?? "");
    shape.geometry.setDrawRange(0, 3 * (grids?.count ?? 0));
  }
  return { shape, caster: plain.caster, coats: plain.coats, load };
}
