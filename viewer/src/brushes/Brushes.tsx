// The shelf of tools for the selected `sculpt` or `paint` node, and for live hair.
import { Eye, MousePointer2 } from "lucide-react";
import { useEffect, useState } from "react";
import { Matrix4, type Vector2 } from "three";
import { useShallow } from "zustand/react/shallow";
import { UNITS_PER_CM } from "../graph/params";
import type { Scenery } from "../handles/Handles";
import { toggleLayer } from "../session/controls";
import { get, useStore, type Brushed } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { useShortcuts } from "../shell/shortcuts";
import { pixelIn } from "../viewport/lens";
import { matrixOf } from "../viewport/moves";
import { Cursor } from "./Cursor";
import { brushGesture, pullGesture, type Gesture, type Workpiece } from "./gestures";
import { partsOf } from "./items";
import { Options, setNumber } from "./Options";
import { brushedOf } from "./target";
import { FALLOFFS, PULL, settingsOf, TOOLS, useSettings, type Tool } from "./tools";

const KEYS = "1234567890";
const PEN_ERASER = 5;

/** Shift smooths with any brush that shapes or paints, and Ctrl or a pen's eraser inverts. */
function begin(event: PointerEvent, pixel: Vector2, work: Workpiece, inHand: Tool, shelf: Tool[]) {
  const state = get();
  const { radius } = useSettings.getState();
  const brushed = brushedOf(state);
  if (inHand === PULL) return pullGesture(work, pixel, radius);
  const smooths = event.shiftKey && inHand.options.includes("falloff");
  const tool = shelf.find(({ name }) => smooths && name === "smooth") ?? inHand;
  const settings = {
    ...settingsOf(tool, UNITS_PER_CM[state.scene.units] ?? 1, brushed?.kind === "color"),
    invert: event.ctrlKey || event.metaKey || event.button === PEN_ERASER,
  };
  return brushed && brushGesture(work, { node: brushed.node, tool, settings, radius });
}

/** Follows the pointer until it is released. Escape takes the gesture back. */
function follow(canvas: HTMLCanvasElement, start: PointerEvent, gesture: Gesture): void {
  const ended = new AbortController();
  const sample = (event: PointerEvent) =>
    gesture.move(pixelIn(canvas, event), event.pointerType === "pen" ? event.pressure : 1);
  const end = (how: "ended" | "cancelled") => {
    ended.abort();
    gesture.end(how);
  };
  const onMove = (event: PointerEvent) => {
    const skipped = event.getCoalescedEvents();
    if (event.pointerId === start.pointerId) (skipped.length ? skipped : [event]).forEach(sample);
  };
  const onUp = ({ pointerId }: PointerEvent) => pointerId === start.pointerId && end("ended");
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    end("cancelled");
  };
  sample(start);
  addEventListener("pointermove", onMove, ended);
  addEventListener("pointerup", onUp, ended);
  addEventListener("pointercancel", onUp, ended);
  addEventListener("keydown", onKey, { signal: ended.signal, capture: true });
}

interface InHandProps {
  canvas: HTMLCanvasElement;
  work: Workpiece;
  tool: Tool;
  shelf: Tool[];
}

/** It takes the left button from the camera, unless Alt is held. */
function InHand({ canvas, work, tool, shelf }: InHandProps) {
  const [pixel, setPixel] = useState<Vector2>();
  useEffect(() => {
    const removed = new AbortController();
    const onPress = (event: PointerEvent) => {
      const isStroke = (event.button === 0 || event.button === PEN_ERASER) && !event.altKey;
      if (event.target !== canvas || !isStroke || !event.isPrimary) return;
      const gesture = begin(event, pixelIn(canvas, event), work, tool, shelf);
      if (!gesture) return;
      event.stopPropagation();
      follow(canvas, event, gesture);
    };
    const capturing = { signal: removed.signal, capture: true };
    canvas.parentElement?.addEventListener("pointerdown", onPress, capturing);
    canvas.addEventListener("pointermove", (event) => setPixel(pixelIn(canvas, event)), removed);
    canvas.addEventListener("pointerleave", () => setPixel(undefined), removed);
    return () => removed.abort();
  });
  const { getState: now, setState: change } = useSettings;
  const resize = (way: number) => () =>
    setNumber("radius", now().radius + way * Math.ceil(now().radius / 7));
  const strengthen = (way: number) => () =>
    setNumber("strength", Math.round(10 * now().strength + way) / 10);
  useShortcuts({
    "[": resize(-1),
    "]": resize(1),
    "shift+{": strengthen(-1),
    "shift+}": strengthen(1),
    x: () => change({ mirror: now().mirror === "none" ? "x" : "none" }),
    c: () => change({ falloff: FALLOFFS[(FALLOFFS.indexOf(now().falloff) + 1) % FALLOFFS.length] }),
  });
  return pixel && <Cursor {...{ work, tool, pixel }} />;
}

/** The hand is in the space of the first simulation on show. */
function useWorkpiece({ lens, items }: Scenery, pulls: boolean): Workpiece | undefined {
  const inputs = useStore(
    useShallow(({ whole, shown, scene, overrides, viewed }) => ({
      ...{ shown, scene, overrides, viewed },
      graph: whole,
    })),
  );
  const { picture, cast } = inputs.shown ?? {};
  if (!pulls) {
    const { matrix, skin, hair } = partsOf(inputs) ?? {};
    return matrix && { lens: lens.through(matrix), skin, hair };
  }
  const solver = cast?.solvers[0];
  const matrix = solver && picture ? matrixOf(solver.moves, inputs, picture) : new Matrix4();
  const valueOf = (name: string) => picture?.values.find(({ output }) => output === name);
  const shownHair = items.find(({ style }) => style === "hair")?.value;
  const hair = valueOf(solver?.hair ?? "") ?? shownHair;
  return { lens: lens.through(matrix), hair, skin: valueOf(`${hair?.output ?? ""}/mesh`) };
}

function shelfFor(brushed: Brushed | undefined, live: boolean): Tool[] {
  const brushes = brushed && TOOLS[brushed.map === undefined ? "sculpt" : "paint"];
  return [...(brushes ?? []), ...(live ? [PULL] : [])];
}

function GuidesButton({ node }: { node: string }) {
  const isOverlaid = useStore((state) => state.viewed !== node);
  const pressed = useStore((state) => state.layers.has("guides"));
  const onClick = () => toggleLayer("guides");
  return isOverlaid && <IconButton icon={Eye} label="Show guides" {...{ pressed, onClick }} />;
}

export function Brushes(scenery: Scenery) {
  const brushed = useStore(useShallow(brushedOf));
  const shelf = shelfFor(
    brushed,
    useStore((state) => state.live),
  );
  const [chosen, choose] = useState<Tool>();
  const tool = shelf.find((each) => each === chosen);
  const work = useWorkpiece(scenery, tool === PULL);
  const keyOf = (each: Tool) => (each === PULL ? "G" : KEYS[shelf.indexOf(each)]);
  useShortcuts({
    ...Object.fromEntries(
      shelf.map((each) => [keyOf(each)?.toLowerCase() ?? "", () => choose(each)] as const),
    ),
    q: () => choose(undefined),
  });
  if (shelf.length === 0) return null;
  return (
    <>
      {tool && work && <InHand canvas={scenery.canvas} {...{ work, tool, shelf }} />}
      <div className="shelf" role="toolbar" aria-label="Tools">
        <IconButton
          icon={MousePointer2}
          label="Orbit"
          shortcut="Q, or hold Alt"
          pressed={!tool}
          onClick={() => choose(undefined)}
        />
        {shelf.map((each) => (
          <IconButton
            key={each.name}
            icon={each.icon}
            label={each.name.replace(/^./, (first) => first.toUpperCase())}
            shortcut={[keyOf(each), each.help].filter(Boolean).join(": ")}
            pressed={each === tool}
            onClick={() => choose(each)}
          />
        ))}
        {brushed && brushed.map === undefined && <GuidesButton node={brushed.node} />}
      </div>
      {tool && <Options {...{ tool, brushed }} skin={work?.skin} />}
    </>
  );
}
