import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { looseLinks, placeOfParam, removeLink, setAt, setNodeKey } from "../graph/edits";
import { refusePromotion } from "../graph/extraction";
import { partsOf, soleSetting } from "../graph/forms";
import { isObject, itemAt, member, members, print, type Json } from "../graph/json";
import type { GraphNode } from "../graph/model";
import { canBypass, labelOf, type Param } from "../graph/operators";
import { isPosition, overrideOf } from "../graph/params";
import { togglePicking } from "../session/controls";
import { apply, rename } from "../session/document";
import { digestOf } from "../session/jobs";
import { enter } from "../session/presets";
import { errorsOf } from "../session/problems";
import { notify, reason, set, useStore } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { Prose } from "../shell/Prose";
import { InputList } from "./InputList";
import { CAPTIONS, ParamRow, type RowProps } from "./ParamRow";
import { TextField } from "./TextField";

/** Longer lists get a filter, and start with their untouched groups folded. */
const MANY_PARAMS = 24;

const BYPASS: Param = { name: "bypass", type: "bool", default: false };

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
  return param.mapped || all.some(({ name }) => name === names[0])
    ? all.filter(({ name }) => names.includes(name))
    : [];
}

function askToPromote(node: GraphNode, param: Param): void {
  const why = refusePromotion(node, param);
  if (why) notify("warning", why);
  else set({ question: { node, param } });
}

/** What the graph's file, and inside an instance the preset, gives a parameter. */
function valuesOf({ json, inner }: GraphNode, name: string) {
  const at = name === BYPASS.name ? [name] : ["params", name];
  return inner
    ? {
        written: member(inner.overrides, name),
        inherited: itemAt(inner.inherited, at),
        amends: true,
      }
    : { written: itemAt(json, at) };
}

function BypassRow({ node }: { node: GraphNode }) {
  const override = useStore((state) => overrideOf(state.overrides, node.name, BYPASS.name));
  const change = (value: Json | undefined) =>
    node.inner
      ? setAt(placeOfParam(node, BYPASS.name), value)
      : setNodeKey(node.name, BYPASS.name, value);
  return (
    <ParamRow
      {...{ param: BYPASS, owner: node.name, override, ...valuesOf(node, BYPASS.name) }}
      onChange={(value) => apply(change(value))}
    />
  );
}

/** An instance's overrides, also those of nodes that its preset no longer has. */
function Overrides({ node }: { node: GraphNode }) {
  const overrides = members(member(node.json, "overrides"));
  if (overrides.length === 0) return null;
  return (
    <details open>
      <summary>
        Overrides<small>{overrides.length} set</small>
      </summary>
      <div className="rows">
        {overrides.map(([key, value]) => (
          <div key={key} className="row set overridden">
            <span className="label" title={key}>
              {key}
            </span>
            <code title={print(value)}>{print(value)}</code>
            <div className="actions">
              <IconButton
                icon={RotateCcw}
                label={`Reset ${key}`}
                className="reset"
                onClick={() => apply(setAt(["nodes", node.name, "overrides", key], undefined))}
              />
            </div>
          </div>
        ))}
      </div>
    </details>
  );
}

interface GroupProps {
  title: string;
  node: GraphNode;
  params: Param[];
  startsOpen: boolean;
}

function Group({ title, node, params, startsOpen }: GroupProps) {
  const overrides = useStore((state) => state.overrides);
  const picked = useStore(({ picking }) => picking?.node === node.name && picking.param);
  const row = (param: Param): RowProps => {
    const values = valuesOf(node, param.name);
    const isSetting = soleSetting(partsOf(node.inner ? values.inherited : values.written).value);
    const canPromote = param.type !== "json" && !param.expression && isSetting === undefined;
    const toggle = () => togglePicking(node.name, param);
    return {
      ...{ param, owner: node.name, ...values },
      override: overrideOf(overrides, node.name, param.name),
      browses: Boolean(node.op?.outputs.length),
      onChange: (value) => apply(setAt(placeOfParam(node, param.name), value)),
      onPromote: canPromote ? () => askToPromote(node, param) : undefined,
      picking: isPosition(param) ? { isOn: picked === param.name, toggle } : undefined,
    };
  };
  const isSet = (param: Param) => (row(param).override ?? row(param).written) !== undefined;
  const hasValue = (param: Param) => isSet(param) || row(param).inherited !== undefined;
  const setCount = params.filter(isSet).length;
  const [open, setOpen] = useState(startsOpen || params.some(hasValue));
  const nested = params.flatMap((param) => mapsOf(param, params));
  const rows = params
    .filter((param) => !nested.includes(param))
    .map((param) => {
      const maps = mapsOf(param, params);
      const mapRows = maps.map((map) => (
        <ParamRow
          key={map.name}
          {...row(map)}
          caption={map.type === "ramp" ? CAPTIONS.ramp : CAPTIONS.channel}
        />
      ));
      return (
        <ParamRow
          key={param.name}
          {...row(param)}
          maps={
            maps.length
              ? { rows: mapRows, types: maps.map(({ type }) => type), isUsed: maps.some(hasValue) }
              : undefined
          }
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
  const graph = useStore((state) => state.graph);
  const canEnter = useStore((state) => state.levels.has(node.name));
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
          {node.inner ? (
            <h2>{node.name}</h2>
          ) : (
            <TextField
              label="Node name"
              value={node.name}
              onChange={(name) => rename(node.name, name.trim())}
            />
          )}
          <span title={node.opName}>{node.op ? labelOf(node.op) : node.opName}</span>
          {canEnter && (
            <button title="Show the nodes inside (I)" onClick={() => enter(node.name)}>
              Enter
            </button>
          )}
        </div>
        <Prose text={node.op?.help} />
        {node.inner ? (
          node.note && <i>{node.note}</i>
        ) : (
          <TextField
            multiline
            label="Note"
            placeholder="Add a note"
            value={node.note}
            onChange={(note) => apply(setNodeKey(node.name, "note", note || undefined))}
          />
        )}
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
      {(node.inner ? [] : looseLinks(graph, node)).map(({ port, index, link }) => (
        <p key={`${port} ${index}`} className="problem">
          <button onClick={() => apply(removeLink({ node: node.name, port }, index))}>
            Remove {print(link)} from {port}
          </button>
        </p>
      ))}
      {!node.inner && <InputList node={node} />}
      {(isObject(member(node.json, BYPASS.name)) ||
        (node.inner && node.op && canBypass(node.op))) && <BypassRow node={node} />}
      {[...new Set(params.map(titleOf))].map((title, index) => (
        <Group
          key={`${title} ${String(wanted !== "")}`}
          {...{ title, node }}
          params={params.filter((param) => titleOf(param) === title)}
          startsOpen={!isLong || index < 2 || wanted !== ""}
        />
      ))}
      {!node.inner && <Overrides node={node} />}
      {Boolean(node.op?.outputs.length) && <Digest output={node.name} />}
    </>
  );
}
