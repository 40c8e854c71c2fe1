import { Package } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import type { Point } from "../graph/model";
import { labelOf, type Operator } from "../graph/operators";
import { clamp } from "../session/controls";
import { useStore } from "../session/store";
import { Prose } from "../shell/Prose";
import { typeColour } from "./colours";

const SIZE = { width: 340, height: 320 };

interface Props {
  operators: Operator[];
  at: Point;
  onPick: (op: Operator) => void;
  onClose: () => void;
}

/** Names that start with the words come first, then names that hold them, then those whose help says them soonest. */
function search(operators: Operator[], query: string): Operator[] {
  const words = query
    .toLowerCase()
    .split(/[\s_]+/)
    .filter(Boolean);
  const rank = (op: Operator) => {
    const name = `${op.name} ${labelOf(op)}`.toLowerCase();
    const holds = (text: string) => words.every((word) => text.includes(word));
    if (holds(name)) return name.startsWith(words[0] ?? "") ? 3 : 2;
    const whole = `${op.help ?? ""} ${name}`.toLowerCase();
    return holds(whole) ? 1 / (1 + whole.indexOf(words[0] ?? "")) : 0;
  };
  return operators.filter(rank).sort((a, b) => rank(b) - rank(a));
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

export function AddMenu({ operators, at, onPick, onClose }: Props) {
  const catalogue = useStore((state) => state.graph.catalogue);
  const [query, setQuery] = useState("");
  const [index, setIndex] = useState(0);
  const found = search(operators, query);
  const current = found[index];

  const onKeyDown = (event: KeyboardEvent) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) setIndex(clamp(index + move, [0, found.length - 1]));
    else if (event.key === "Enter" && current) onPick(current);
    else if (event.key === "Escape" || event.key === "Tab") onClose();
    else return;
    event.preventDefault();
  };
  const left = clamp(at.x, [0, innerWidth - SIZE.width - 8]);
  const top = clamp(at.y, [0, innerHeight - SIZE.height - 8]);
  return (
    <div className="add-menu" style={{ left, top, ...SIZE }}>
      <input
        autoFocus
        aria-label="Search operators"
        placeholder="Search operators"
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          setIndex(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={onClose}
      />
      <ul role="listbox" onMouseDown={(event) => event.preventDefault()}>
        {found.map((op, place) => (
          <li
            key={`${op.name} ${String(op.isPreset)}`}
            role="option"
            aria-selected={op === current}
            ref={op === current ? reveal : undefined}
            onPointerMove={() => setIndex(place)}
            onClick={() => onPick(op)}
          >
            <i style={{ background: typeColour(catalogue, op.outputs[0]?.type) }} />
            {labelOf(op)}
            {op.isPreset && <Package size={12} role="img" aria-label="preset" />}
            <small>{op.name}</small>
          </li>
        ))}
      </ul>
      <Prose text={current ? current.help : "No operator matches."} />
    </div>
  );
}
