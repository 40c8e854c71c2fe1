import { useState } from "react";
import { looseLinks, removeLink, setNodeKey, setParam } from "../graph/edits";
import { member, members, print } from "../graph/json";
import type { GraphNode } from "../graph/model";
import { labelOf, type Param } from "../graph/operators";
import { overrideOf } from "../graph/params";
import { apply, rename } from "../session/document";
import { digestOf } from "../session/jobs";
import { errorsOf } from "../session/problems";
import { reason, useStore } from "../session/store";
import { Prose } from "../shell/Prose";
import { InputList } from "./InputList";
import { ParamRow, type RowProps } from "./ParamRow";
import { TextField } from "./TextField";

/** Longer lists get a filter, and start with their untouched groups folded. */
const MANY_PARAMS = 24;

/** The operator's parameters, then any that the node sets and it lacks, so they can be removed. */
function paramsOf({ op, json }: GraphNode): Param[] {
  const known = op?.params ?? [];
  const strays = members(member(json, "params")).filter(
    ([name]) => !known.some((p) => p.name === name),
  );
  return [
    ...known,
    ...strays.map(([name]): Param => ({
      name,
      label: name,
      type: "json",
      default: null,
      group: "Unknown",
    })),
  ];
}

/** NAME_curve and NAME_channel multiply NAME. */
function mapsOf(param: Param, all: Param[]): Param[] {
  const names = [`${param.name}_curve`, `${param.name}_channel`];
  return all.some(({ name }) => name === names[0])
    ? all.filter(({ name }) => names.includes(name))
    : [];
}

interface GroupProps {
  title: string;
  node: GraphNode;
  params: Param[];
  startsOpen: boolean;
}

function Group({ title, node, params, startsOpen }: GroupProps) {
  const overrides = useStore((state) => state.overrides);
  const row = (param: Param): RowProps => ({
    param,
    written: member(member(node.json, "params"), param.name),
    override: overrideOf(overrides, node.name, param.name),
    browses: Boolean(node.op?.outputs.length),
    onChange: (value) => apply(setParam(node.name, param.name, value)),
  });
  const isSet = (param: Param) => (row(param).override ?? row(param).written) !== undefined;
  const setCount = params.filter(isSet).length;
  const [open, setOpen] = useState(startsOpen || setCount > 0);
  const nested = params.flatMap((param) => mapsOf(param, params));
  const rows = params
    .filter((param) => !nested.includes(param))
    .map((param) => {
      const maps = mapsOf(param, params);
      const mapRows = maps.map((map) => (
        <ParamRow
          key={map.name}
          {...row(map)}
          caption={map.type === "ramp" ? "Along the strand" : "By attribute"}
        />
      ));
      return (
        <ParamRow
          key={param.name}
          {...row(param)}
          maps={maps.length ? mapRows : undefined}
          mapped={maps.some(isSet)}
        />
      );
    });
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {title}
        {setCount > 0 && <small>{setCount} set</small>}
      </summary>
      {open && <div className="rows">{rows}</div>}
    </details>
  );
}

/** The hash of the exact result, to compare with `mane dump --digest` on another machine. */
function Digest({ output }: { output: string }) {
  const frame = useStore((state) => state.frame);
  const text = useStore((state) => state.text);
  const reloads = useStore((state) => state.reloads);
  const subject = [frame, text, reloads];
  const [found, setFound] = useState<{ subject: unknown[]; digest: string }>();
  const fetchDigest = () =>
    digestOf(output, frame)
      .catch(reason)
      .then((digest) => setFound({ subject, digest }));
  return (
    <div className="digest">
      <button
        title="The hash of this frame's exact result, as mane dump --digest prints it"
        onClick={() => void fetchDigest()}
      >
        Digest
      </button>
      {found?.subject.every((part, at) => part === subject[at]) && (
        <output aria-label="Digest">{found.digest}</output>
      )}
    </div>
  );
}

export function NodePanel({ node }: { node: GraphNode }) {
  const error = useStore((state) => errorsOf(state, node.name));
  const [filter, setFilter] = useState("");
  const all = paramsOf(node);
  const isLong = all.length > MANY_PARAMS;
  const wanted = filter.trim().toLowerCase();
  const params = all.filter((param) =>
    `${param.name} ${labelOf(param)}`.toLowerCase().includes(wanted),
  );
  const titleOf = (param: Param) => param.group ?? "Parameters";
  return (
    <>
      <div className="heading">
        <div className="name">
          <TextField
            label="Node name"
            value={node.name}
            onChange={(name) => rename(node.name, name.trim())}
          />
          <span>{node.op ? labelOf(node.op) : node.opName}</span>
        </div>
        <Prose text={node.op?.help} />
        <TextField
          multiline
          label="Note"
          placeholder="Add a note"
          value={node.note}
          onChange={(note) => apply(setNodeKey(node.name, "note", note || undefined))}
        />
        {isLong && (
          <input
            type="search"
            aria-label="Filter parameters"
            placeholder="Filter parameters"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        )}
      </div>
      {error && <p className="problem">{error}</p>}
      {looseLinks(node).map(({ port, index, link }) => (
        <p key={`${port} ${index}`} className="problem">
          <button onClick={() => apply(removeLink({ node: node.name, port }, index))}>
            Remove {print(link)} from {port}
          </button>
        </p>
      ))}
      <InputList node={node} />
      {[...new Set(params.map(titleOf))].map((title, index) => (
        <Group
          key={`${title} ${String(wanted !== "")}`}
          {...{ title, node }}
          params={params.filter((param) => titleOf(param) === title)}
          startsOpen={!isLong || index < 2 || wanted !== ""}
        />
      ))}
      {Boolean(node.op?.outputs.length) && <Digest output={node.name} />}
    </>
  );
}
