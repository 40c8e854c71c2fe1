import { Handle, Position, useConnection, type NodeProps } from "@xyflow/react";
import { Eye, LogIn, Pin, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { refusal } from "../graph/edits";
import { member, members } from "../graph/json";
import { outputType, type Graph, type GraphNode, type Socket } from "../graph/model";
import type { Port } from "../graph/operators";
import { isInstance } from "../graph/presets";
import { canShow } from "../session/cast";
import { togglePin } from "../session/controls";
import { enter } from "../session/presets";
import { errorsOf } from "../session/problems";
import { useStore } from "../session/store";
import { formatSeconds } from "../shell/format";
import { IconButton } from "../shell/IconButton";
import { typeColour } from "./colours";

// React Flow puts ids into selectors, so names, which may hold anything, are encoded.
export function toId(name: string): string {
  return `_${encodeURIComponent(name)}`;
}

export function toName(id: string | null | undefined): string {
  return decodeURIComponent(id?.slice(1) ?? "");
}

export function toSocket(node: string, handle: string | null | undefined): Socket {
  return { node: toName(node), port: toName(handle) };
}

interface PortProps {
  graph: Graph;
  node: GraphNode;
  port: Port;
  isInput: boolean;
}

function PortRow({ graph, node, port, isInput }: PortProps) {
  const here = { node: node.name, port: port.name };
  const wire = node.links.find(({ to }) => to.port === port.name);
  const source = isInput ? wire?.from : here;
  const type = (source && outputType(graph, source)) ?? port.type;
  const dragged = useConnection(({ fromHandle }) => fromHandle);
  const there = dragged && toSocket(dragged.nodeId, dragged.id);
  const unfit =
    there &&
    ((dragged.type === "target") === isInput ||
      (isInput ? refusal(graph, there, here) : refusal(graph, here, there)));
  const kinds = { list: port.list, empty: isInput && !wire, optional: port.optional, unfit };
  const classes = Object.entries(kinds).flatMap(([name, on]) => (on ? name : []));
  const takes = `${port.list ? "any number of " : ""}${port.type ?? type ?? "as its input"}`;
  return (
    <div className={`port ${classes.join(" ")}`} title={`${takes}\n${port.help ?? ""}`}>
      <Handle
        id={toId(port.name)}
        type={isInput ? "target" : "source"}
        position={isInput ? Position.Left : Position.Right}
        isConnectable={node.label === undefined}
        isConnectableStart={node.label === undefined}
        style={{ color: typeColour(graph.catalogue, type) }}
        aria-label={`${isInput ? "Input" : "Output"} ${node.name}.${port.name}`}
      />
      <span>{port.name}</span>
    </div>
  );
}

function Status({ name, bypass }: GraphNode) {
  const state = useStore(({ statuses }) => statuses.get(name)?.state ?? "idle");
  const seconds = useStore(({ statuses }) => statuses.get(name)?.seconds);
  if (bypass) return <span className="state">bypassed</span>;
  return (
    <span
      className={`state ${state}`}
      title={state === "idle" ? "Not needed for this view" : state}
    >
      {seconds ? formatSeconds(seconds) : ""}
    </span>
  );
}

export const OperatorNode = memo(function OperatorNode({ id }: NodeProps) {
  const name = toName(id);
  const graph = useStore((state) => state.level);
  const shown = useStore((state) => canShow(state.whole, name));
  const canEnter = useStore((state) => state.levels.has(name));
  const error = useStore((state) => errorsOf(state, name));
  const viewed = useStore((state) => state.viewed === name);
  const pinned = useStore((state) => state.pinned) && viewed;
  const node = graph.nodes.get(name);

  if (!node) return null;

  const overrides = members(node.inner?.overrides ?? member(node.json, "overrides")).length;
  const output = node.op?.outputs[0];
  const type = output && outputType(graph, { node: name, port: output.name });
  const rows = (ports: Port[] | undefined, isInput: boolean) =>
    ports?.map((port) => <PortRow key={port.name} {...{ graph, node, port, isInput }} />);
  return (
    <div
      className={`node ${node.bypass ? "bypassed" : ""} ${error ? "failing" : ""} ${viewed ? "viewed" : ""} ${node.isInput ? "input" : ""} ${isInstance(node) ? "instance" : ""}`}
      style={{ borderTopColor: typeColour(graph.catalogue, type) }}
      title={error || node.note || undefined}
    >
      <div className="title">
        <strong>{node.label ?? name}</strong>
        {overrides > 0 && (
          <span className="overrides" title="Overrides" aria-label={`Overrides in ${name}`}>
            {overrides}
          </span>
        )}
        {error && <TriangleAlert size={13} className="alarm" role="img" aria-label={error} />}
        {canEnter && (
          <IconButton
            icon={LogIn}
            label={`Enter ${name}`}
            shortcut="I"
            className="nodrag"
            onClick={() => enter(name)}
          />
        )}
        {shown && (
          <IconButton
            icon={pinned ? Pin : Eye}
            label={pinned ? "Let the viewport follow the selection" : "Pin to the viewport"}
            className="nodrag"
            pressed={viewed}
            onClick={() => togglePin(name)}
          />
        )}
      </div>
      <div className="subtitle">
        <span>{node.opName}</span>
        {!node.isInput && <Status {...node} />}
      </div>
      <div className="ports">
        <div className="inputs">{rows(node.op?.inputs, true)}</div>
        <div className="outputs">{rows(node.op?.outputs, false)}</div>
      </div>
    </div>
  );
});
