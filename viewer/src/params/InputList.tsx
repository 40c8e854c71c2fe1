// A node's wires as text, so that the keyboard alone can change them.
import { useId, useState } from "react";
import { refusal } from "../graph/edits";
import { print } from "../graph/json";
import { outputName, writtenLinks, type GraphNode, type Socket } from "../graph/model";
import { labelOf, type Port } from "../graph/operators";
import { rewire } from "../nodes/actions";
import { useStore } from "../session/store";
import { TextField } from "./TextField";

function Sources({ id, to }: { id: string; to: Socket }) {
  const graph = useStore((state) => state.graph);
  const names = [...graph.nodes.values()]
    .flatMap(({ name, op }) => op?.outputs.map((port) => ({ node: name, port: port.name })) ?? [])
    .filter((from) => !refusal(graph, from, to))
    .map((from) => outputName(graph, from));
  return (
    <datalist id={id}>
      {names.map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

/** A list has an empty field at its end, for one more wire. */
function PortFields({ node, port }: { node: GraphNode; port: Port }) {
  const list = useId();
  const [focused, setFocused] = useState(false);
  const to = { node: node.name, port: port.name };
  const links = writtenLinks(node, port.name).map((l) => (typeof l === "string" ? l : print(l)));
  return (
    <div onFocus={() => setFocused(true)} onBlur={() => setFocused(false)}>
      {(port.list || links.length === 0 ? [...links, ""] : links).map((link, index) => (
        <div key={index} className="row" title={port.help}>
          <span className="label">{index === 0 && labelOf(port)}</span>
          <div className="fields">
            <TextField
              label={`Source ${port.list ? `${index + 1} ` : ""}of ${port.name}`}
              placeholder="no wire"
              value={link}
              list={list}
              onChange={(source) => rewire(to, index, source)}
            />
          </div>
        </div>
      ))}
      {focused && <Sources id={list} to={to} />}
    </div>
  );
}

export function InputList({ node }: { node: GraphNode }) {
  const [open, setOpen] = useState(false);
  const ports = node.op?.inputs ?? [];
  if (ports.length === 0) return null;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Inputs</summary>
      {open && (
        <div className="rows">
          {ports.map((port) => (
            <PortFields key={port.name} {...{ node, port }} />
          ))}
        </div>
      )}
    </details>
  );
}
