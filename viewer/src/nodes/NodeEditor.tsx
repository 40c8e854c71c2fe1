import {
  Background,
  ReactFlow,
  useReactFlow,
  useStore as useFlowStore,
  type Connection,
  type EdgeChange,
  type FinalConnectionState,
} from "@xyflow/react";
import { CircleSlash2, Network, Package, Plus, Scan, Trash2 } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from "react";
import { refusal } from "../graph/edits";
import type { Link, Point } from "../graph/model";
import type { Operator } from "../graph/operators";
import { canShow } from "../session/cast";
import { select, togglePin } from "../session/controls";
import { enter, leave, listPresets } from "../session/presets";
import { get, set, useStore } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { useShortcuts } from "../shell/shortcuts";
import {
  add,
  askToCollapse,
  canRewire,
  dropWire,
  operatorsFor,
  remove,
  toggleBypass,
  type LooseEnd,
} from "./actions";
import { AddMenu } from "./AddMenu";
import { Breadcrumb } from "./Breadcrumb";
import { useClipboard } from "./clipboard";
import { useNodes, wiresOf, type Wire } from "./elements";
import { useEscape, useReveal } from "./gestures";
import { freeSpot, NEW_NODE_HEIGHT, NODE_WIDTH } from "./layout";
import { OperatorNode, toName, toSocket } from "./OperatorNode";

const NODE_TYPES = { default: OperatorNode };
const FIT = { padding: { y: "12px", left: "52px", right: "16px" }, maxZoom: 1 } as const;
/** Below this zoom the small print cannot be read, and gives its room to the names. */
const FAR_ZOOM = 0.6;

export function NodeEditor() {
  const graph = useStore((state) => state.level);
  const isInside = useStore((state) => state.inside !== undefined);
  const offered = useStore((state) => state.offered);
  const selection = useStore((state) => state.selection);
  const flow = useReactFlow();
  const isFar = useFlowStore(({ transform }) => transform[2] < FAR_ZOOM);
  const isCancelled = useEscape();
  const { nodes, places, onNodesChange, arrange } = useNodes(graph, isCancelled);
  const [fitsAtFirst] = useState(nodes.length > 0);
  const chosenWires = useStore((state) => state.wires);
  const wires = useMemo(
    () => wiresOf(graph, chosenWires, selection),
    [graph, chosenWires, selection],
  );
  const [menu, setMenu] = useState<{ at: Point; end?: LooseEnd }>();
  const pane = useRef<HTMLDivElement>(null);
  const pointer = useRef<Point>(undefined);
  /** The wire that has been pulled off its input. */
  const lifted = useRef<Link>(undefined);

  const chosenLinks = wires.flatMap(({ selected, data }) => (selected && data ? data.link : []));
  const removeChosen = () => remove(selection, chosenLinks);
  const bypassChosen = () => toggleBypass(selection);
  const fit = () => void flow.fitView(FIT);

  const collapseChosen = () => askToCollapse(places);

  const isJudged = useStore((state) => state.judgedText !== "");
  useEffect(() => {
    if (isJudged && get().levels.size > 0) void flow.fitView(FIT);
  }, [isJudged, flow]);
  // Without a connection the list stays as it was.
  useEffect(() => void listPresets().catch(() => undefined), [menu]);

  function openMenu(at = pointer.current): void {
    if (!canRewire()) return;
    const box = pane.current?.getBoundingClientRect() ?? new DOMRect();
    setMenu({ at: at ?? { x: box.left + box.width / 2 - NODE_WIDTH, y: box.top + 40 } });
  }

  function pick(op: Operator): void {
    if (!menu) return;
    const { x, y } = flow.screenToFlowPosition(menu.at);
    const start = { x: menu.end?.isOutput === false ? x - NODE_WIDTH : x, y: y - 20 };
    add(op, freeSpot(graph, places, start, NEW_NODE_HEIGHT), menu.end);
    setMenu(undefined);
  }

  function onConnectEnd(event: MouseEvent | TouchEvent, state: FinalConnectionState): void {
    const [start, end] = [state.fromHandle, state.toHandle].map(
      (handle) =>
        handle && {
          socket: toSocket(handle.nodeId, handle.id),
          isOutput: handle.type === "source",
        },
    );
    const taken = isCancelled() || (start && dropWire(start, end ?? undefined, lifted.current));
    lifted.current = undefined;
    if (start && !taken && event instanceof MouseEvent && isPane(event.target)) {
      setMenu({ at: { x: event.clientX, y: event.clientY }, end: start });
    }
  }

  function onEdgesChange(changes: EdgeChange[]): void {
    const chosen = new Set(get().wires);
    for (const change of changes) {
      if (change.type === "select") chosen[change.selected ? "add" : "delete"](change.id);
    }
    set({ wires: [...chosen] });
  }

  const fits = ({ source, sourceHandle, target, targetHandle }: Connection | Wire) =>
    !refusal(graph, toSocket(source, sourceHandle), toSocket(target, targetHandle));

  useClipboard(places);
  useReveal(graph, places);
  useShortcuts({
    tab: openMenu,
    a: openMenu,
    delete: removeChosen,
    backspace: removeChosen,
    b: bypassChosen,
    h: fit,
    "mod+g": collapseChosen,
    i: () => selection.length > 0 && enter(selection.at(-1)),
    u: () => isInside && leave(),
    escape: () => select([]),
    p: () => {
      const name = selection.at(-1);
      if (name !== undefined && canShow(get().whole, name)) togglePin(name);
    },
  });

  return (
    <section
      className={`graph ${isFar ? "far" : ""} ${isInside ? "inside" : ""}`}
      aria-label="Node graph"
      ref={pane}
      onKeyDown={selectOnEnter}
    >
      <ReactFlow<(typeof nodes)[number], Wire>
        nodes={nodes}
        edges={wires}
        nodeTypes={NODE_TYPES}
        onNodesChange={onNodesChange}
        onEdgesChange={onEdgesChange}
        onNodeDoubleClick={(_, { id }) => enter(toName(id))}
        nodesDraggable={!isInside}
        isValidConnection={fits}
        onConnectEnd={onConnectEnd}
        onReconnectStart={(_, edge) => (lifted.current = edge.data?.link)}
        onReconnect={() => undefined}
        onPaneContextMenu={(event) => {
          event.preventDefault();
          openMenu({ x: event.clientX, y: event.clientY });
        }}
        onPointerMove={({ clientX: x, clientY: y }) => (pointer.current = { x, y })}
        onPointerLeave={() => (pointer.current = undefined)}
        fitView={fitsAtFirst}
        fitViewOptions={FIT}
        minZoom={0.1}
        connectOnClick={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        nodeDragThreshold={3}
        zoomOnDoubleClick={false}
        disableKeyboardA11y
        edgesFocusable={false}
        onlyRenderVisibleElements={nodes.length > 100}
        attributionPosition="bottom-right"
      >
        <Background gap={24} color="#30353d" />
      </ReactFlow>
      <Breadcrumb />
      <div className="tools">
        <IconButton
          icon={Plus}
          label="Add a node"
          shortcut="A"
          disabled={isInside}
          onClick={openMenu}
        />
        <IconButton
          icon={CircleSlash2}
          label="Bypass"
          shortcut="B"
          disabled={!selection.length}
          onClick={bypassChosen}
        />
        <IconButton
          icon={Trash2}
          label="Delete"
          shortcut="Del"
          disabled={isInside || (!selection.length && !chosenLinks.length)}
          onClick={removeChosen}
        />
        <IconButton
          icon={Package}
          label="Collapse into a preset"
          shortcut="Ctrl+G"
          disabled={isInside || !selection.length}
          onClick={collapseChosen}
        />
        <IconButton
          icon={Network}
          disabled={isInside}
          label="Arrange the nodes"
          onClick={() => {
            arrange();
            fit();
          }}
        />
        <IconButton icon={Scan} label="Show the whole graph" shortcut="H" onClick={fit} />
      </div>
      {nodes.length === 0 && !graph.error && (
        <p className="hint">
          Press <kbd>A</kbd> to add a node. A first groom is <b>primitive</b>, <b>scatter</b>,{" "}
          <b>grow</b>.
        </p>
      )}
      {menu && (
        <AddMenu
          operators={operatorsFor(graph, offered, menu.end)}
          at={menu.at}
          onPick={pick}
          onClose={() => setMenu(undefined)}
        />
      )}
    </section>
  );
}

function selectOnEnter({ key, target }: KeyboardEvent): void {
  const isNode = target instanceof HTMLElement && target.matches(".react-flow__node");
  if (key === "Enter" && isNode) select([toName(target.dataset.id)]);
}

function isPane(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches(".react-flow__pane");
}
