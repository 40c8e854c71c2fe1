// The selected node's handles, and the picking of its positions.
import { useEffect, useMemo, useState, type PointerEvent as ReactPointerEvent } from "react";
import { Box3, Matrix4, Vector3, type Vector2 } from "three";
import { useShallow } from "zustand/react/shallow";
import { inTurn, placeOfParam, setAt, type Edit } from "../graph/edits";
import { isNumbers, itemAt } from "../graph/json";
import type { GraphNode } from "../graph/model";
import { labelOf, type Param } from "../graph/operators";
import { constrain, effectiveValue, withAmount } from "../graph/params";
import { movesTo } from "../session/cast";
import { apply } from "../session/document";
import { get, set, useStore } from "../session/store";
import { drag } from "../shell/drag";
import { useShortcuts } from "../shell/shortcuts";
import { boundsOf } from "../viewport/camera";
import { pixelIn, type Lens } from "../viewport/lens";
import { matrixOf } from "../viewport/moves";
import { pick, surfacesOf, type Hit } from "../viewport/picking";
import type { Item } from "../viewport/plan";
import { circle, Gizmo, Guide, outline } from "./Gizmo";
import { handlesOf, impliedBy, TRANSFORM_MODES, type TransformMode } from "./kinds";
import { valueFor, type Motion } from "./motions";

/** What a tool that works in the viewport needs. */
export interface Scenery {
  canvas: HTMLCanvasElement;
  lens: Lens;
  items: Item[];
}

/** A press that moves further orbits the camera. */
const CLICK_PIXELS = 4;
const MODE_KEYS = { move: "W", rotate: "E", scale: "R", pivot: "T" };

function setVector(name: string, param: Param, numbers: number[], alongside: Edit[]): void {
  const { whole, frame } = get();
  const node = whole.nodes.get(name);
  if (!node || !numbers.every(Number.isFinite)) return;
  const allowed = numbers.map((number) => constrain(param, number));
  const next = withAmount(param, itemAt(node.json, ["params", param.name]), frame, allowed);
  apply(inTurn([...alongside, setAt(placeOfParam(node, param.name), next)]));
}

interface PickerProps extends Scenery {
  label: string;
  onPick: (position: Vector3) => void;
}

function Picker({ canvas, lens, items, label, onPick }: PickerProps) {
  const [hit, setHit] = useState<Hit>();
  const [pressed, setPressed] = useState<Vector2>();
  const surfaces = useMemo(() => surfacesOf(items), [items]);
  useEffect(() => {
    const removed = new AbortController();
    const hitAt = (event: MouseEvent) => pick(surfaces, lens.rayAt(pixelIn(canvas, event)));
    const onClick = (event: MouseEvent) => {
      const isStill = pressed && pressed.distanceTo(pixelIn(canvas, event)) <= CLICK_PIXELS;
      const found = isStill ? hitAt(event) : undefined;
      if (found) onPick(found.position);
    };
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      set({ picking: undefined });
    };
    canvas.addEventListener("pointermove", (event) => setHit(hitAt(event)), removed);
    canvas.addEventListener("pointerleave", () => setHit(undefined), removed);
    canvas.addEventListener("pointerdown", (event) => setPressed(pixelIn(canvas, event)), removed);
    canvas.addEventListener("click", onClick, removed);
    addEventListener("keydown", onKey, { signal: removed.signal, capture: true });
    return () => removed.abort();
  });
  const ring = hit && circle(hit.position, hit.normal, 12 * lens.pixelSizeAt(hit.position), 24);
  return (
    <>
      <svg className="handles picking">{ring && <polyline points={outline(lens, ring)} />}</svg>
      <p className="prompt" role="status">
        {surfaces.length ? `Click the mesh to set ${label}` : "Show a mesh or a skin to click on"}.
        Esc cancels.
      </p>
    </>
  );
}

function Modes({
  mode,
  onChange,
}: {
  mode: TransformMode;
  onChange: (mode: TransformMode) => void;
}) {
  useShortcuts(
    Object.fromEntries(
      TRANSFORM_MODES.map((each) => [MODE_KEYS[each].toLowerCase(), () => onChange(each)]),
    ),
  );
  return (
    <div className="chips modes" role="group" aria-label="Transform handle">
      {TRANSFORM_MODES.map((each) => (
        <button
          key={each}
          className="chip"
          title={MODE_KEYS[each]}
          aria-pressed={each === mode}
          onClick={() => onChange(each)}
        >
          {each}
        </button>
      ))}
    </div>
  );
}

/** From the node's space to the picture's. Undefined if that is not known, or flat. */
function useSpace(node: GraphNode): Matrix4 | undefined {
  const inputs = useStore(
    useShallow(({ whole, viewed, scene, overrides, shown }) => ({
      whole,
      viewed,
      scene,
      overrides,
      shown,
    })),
  );
  return useMemo(() => {
    const [moves, picture] = [movesTo(inputs, node.name), inputs.shown?.picture];
    const matrix = moves && picture && matrixOf(moves, { ...inputs, graph: inputs.whole }, picture);
    return matrix?.determinant() ? matrix : undefined;
  }, [inputs, node.name]);
}

/** The middle of the picture stays where it was during a drag, though the hair moves. */
function useBounds(items: Item[]): Box3 {
  const dragging = useStore((state) => state.dragging);
  const latest = useMemo(() => {
    const framed = items.filter(({ framed, style }) => framed && style !== "lines");
    return framed.reduce((box, { value }) => box.union(boundsOf(value)), new Box3());
  }, [items]);
  const [held, hold] = useState(latest);
  if (!dragging && held !== latest) hold(latest);
  return held;
}

function NodeHandles({ node, ...scenery }: Scenery & { node: GraphNode }) {
  const { canvas, items } = scenery;
  const context = useStore(
    useShallow(({ scene, overrides, frame }) => ({ scene, overrides, frame })),
  );
  const picked = useStore(({ picking }) =>
    node.op?.params.find(({ name }) => name === picking?.param),
  );
  const [mode, setMode] = useState<TransformMode>("move");
  const space = useSpace(node);
  const shownBounds = useBounds(items);
  if (!space)
    return picked && <p className="prompt">View {node.name} itself to pick a position.</p>;

  const fromPicture = space.clone().invert();
  const lens = scenery.lens.through(space);
  const bounds = shownBounds.clone().applyMatrix4(fromPicture);
  const alongside = (param: Param) =>
    impliedBy(node, param, { ...context, mode, bounds }).map(([name, at]) =>
      setAt(placeOfParam(node, name), valueFor(lens, { value: at, at }, at)),
    );
  if (picked) {
    const shift = node.opName === "transform" ? effectiveValue(node, "translate", context) : null;
    const offset = { value: new Vector3(), at: new Vector3(...(isNumbers(shift, 3) ? shift : [])) };
    const onPick = (position: Vector3) => {
      set({ picking: undefined });
      setVector(
        node.name,
        picked,
        valueFor(lens, offset, position.applyMatrix4(fromPicture)),
        alongside(picked),
      );
    };
    return <Picker {...scenery} label={labelOf(picked)} onPick={onPick} />;
  }

  const extent = 0.6 * Math.max(...bounds.getSize(new Vector3()).toArray());
  const under = (pixel: Vector2) =>
    pick(surfacesOf(items), scenery.lens.rayAt(pixel))?.position.applyMatrix4(fromPicture);
  const gizmos = handlesOf(node, { ...context, mode, bounds })
    .filter(({ at }) => lens.depthOf(at) > 0)
    .map((handle) => {
      const onGrab = (event: ReactPointerEvent, begin: (start: Vector2) => Motion) => {
        const motion = begin(pixelIn(canvas, event));
        set({ playing: false });
        drag(event, (moved) => {
          const numbers = motion(pixelIn(canvas, moved), moved.shiftKey);
          if (numbers) setVector(node.name, handle.param, numbers, alongside(handle.param));
        });
      };
      return { lens, handle, extent, under, onGrab };
    });
  return (
    <>
      <svg className="handles">
        {gizmos.map((props) => (
          <Guide key={props.handle.param.name} {...props} />
        ))}
        {gizmos.map((props) => (
          <Gizmo key={props.handle.param.name} {...props} />
        ))}
      </svg>
      {node.opName === "transform" && <Modes mode={mode} onChange={setMode} />}
    </>
  );
}

export function Handles(scenery: Scenery) {
  const node = useStore(({ whole, selection }) => whole.nodes.get(selection.at(-1) ?? ""));
  const isOn = useStore(({ layers, picking }) => layers.has("handles") || picking !== undefined);
  const hasVectors = node?.op?.params.some(({ type }) => type === "vec3");
  return node && isOn && hasVectors ? <NodeHandles node={node} {...scenery} /> : null;
}
