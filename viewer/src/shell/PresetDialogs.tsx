// The questions that come before a new preset or setting.
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { freeName, placeOfParam, stemOf } from "../graph/edits";
import { collapse, promoteInPreset, refusePromotion, type Promotion } from "../graph/extraction";
import { member, members } from "../graph/json";
import { folderOf, type GraphNode, type Point } from "../graph/model";
import { labelOf, type Param } from "../graph/operators";
import { overrideOf } from "../graph/params";
import { declaredSettings, promote, refuseSettingName } from "../graph/settings";
import { apply } from "../session/document";
import { extract } from "../session/presets";
import { get, reason, set, useStore } from "../session/store";
import { showModal } from "./Dialogs";

const close = () => set({ question: undefined });

interface FormProps {
  title: string;
  action: string;
  /** The dialog stays, with the reason, if this throws. */
  onSubmit: () => Promise<void> | void;
  children: ReactNode;
}

function Form({ title, action, onSubmit, children }: FormProps) {
  const [failure, setFailure] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      await onSubmit();
      close();
    } catch (error) {
      setFailure(
        reason(error).replace(/^not saved, because (.)/, (_, c: string) => c.toUpperCase()),
      );
      setBusy(false);
    }
  }
  return (
    <dialog ref={showModal} aria-label={title} onClose={close}>
      <form onSubmit={(event) => void submit(event)}>
        <h2>{title}</h2>
        {children}
        {failure && <p className="problem">{failure}</p>}
        <footer>
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button className="primary" disabled={isBusy}>
            {action}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

function Field(props: { label: string; value: string; onChange: (text: string) => void }) {
  return (
    <label>
      <span>{props.label}</span>
      <input
        required
        spellCheck={false}
        value={props.value}
        onFocus={({ target }) => target.select()}
        onChange={({ target }) => props.onChange(target.value)}
      />
    </label>
  );
}

function fileCalled(typed: string): string {
  return `${typed.trim().replace(/\.json$/, "")}.json`;
}

function freeFile(stem: string): string {
  const { offered, graph } = get();
  const known = [...offered.map(({ op }) => op.name), ...(graph.catalogue.presets?.keys() ?? [])];
  const has = (name: string) => known.includes(name) || known.includes(fileCalled(name));
  return fileCalled(freeName({ has }, stem));
}

function CollapseDialog({ nodes, at }: { nodes: string[]; at: Point }) {
  const [typed, setTyped] = useState(() => freeFile("groom"));
  function submit(): Promise<void> {
    const { graph, overrides } = get();
    const file = fileCalled(typed);
    const instance = freeName(graph.nodes, file.replace(/^.*\/|\.json$/g, ""));
    const isLocked = (name: string) => overrideOf(overrides, "interface", name) !== undefined;
    const locked = [...declaredSettings(graph.root).keys()].filter(isLocked);
    if (file.includes("/")) throw new Error("The preset goes beside the graph, so name no folder");
    const plan = () => collapse(get().text, get().graph, { nodes, file, instance, at, locked });
    return extract(file, plan, [instance]);
  }
  const title = `Collapse ${nodes.length === 1 ? "a node" : `${nodes.length} nodes`} into a preset`;
  return (
    <Form title={title} action="Collapse" onSubmit={submit}>
      <Field label="Preset file" value={typed} onChange={setTyped} />
      <p>It is written now, beside the graph. The settings that these nodes read become its own.</p>
    </Form>
  );
}

interface PromoteProps {
  node: GraphNode;
  param: Param;
}

function suggestedName(taken: { has: (name: string) => boolean }, { node, param }: PromoteProps) {
  const longer = `${node.label ?? node.name}_${param.name}`.replace(/\W|^(?=\d)/g, "_");
  return taken.has(param.name) ? freeName(taken, longer) : param.name;
}

function GraphPromotion({ node, param }: PromoteProps) {
  const [name, setName] = useState(() =>
    suggestedName(declaredSettings(get().graph.root), { node, param }),
  );
  function submit(): void {
    const why = refuseSettingName(get().graph.root, name.trim());
    if (why) throw new Error(why);
    const written = member(member(node.json, "params"), param.name);
    apply(promote(placeOfParam(node, param.name), param, name.trim(), written));
  }
  return (
    <Form title={`Promote ${labelOf(param)}`} action="Promote" onSubmit={submit}>
      <Field label="Setting name" value={name} onChange={setName} />
      <p>
        Any expression in the graph can read it as <code>${name}</code>. It is edited in the panel
        that shows while nothing is selected.
      </p>
    </Form>
  );
}

/** The parameter that was asked for, and then all that the instance overrides. */
function candidatesOf(first: PromoteProps, taken: Set<string>): Promotion[] {
  const others = [...get().whole.nodes.values()]
    .filter(({ inner }) => inner && inner.instance === first.node.inner?.instance)
    .flatMap((node) =>
      members(node.inner?.overrides).flatMap(([name]) => {
        const param = node.op?.params.find(
          (each) => each.name === name && each.type !== "json" && !each.expression,
        );
        const isFirst = node.name === first.node.name && name === first.param.name;
        return param && !isFirst && !refusePromotion(node, param) ? { node, param } : [];
      }),
    );
  return [first, ...others].map((each) => {
    const name = suggestedName(taken, each);
    taken.add(name);
    return { ...each, name };
  });
}

function PresetPromotion(first: PromoteProps & { instance: string }) {
  const [{ key, root }] = useState(() => {
    const { nodes, catalogue } = get().graph;
    const key = nodes.get(first.instance)?.opName ?? "";
    return { key, root: catalogue.presets?.get(key)?.root };
  });
  const folder = folderOf(key);
  const [typed, setTyped] = useState(() => freeFile(stemOf(key.replace(/\.json$/, ""))));
  const [rows, setRows] = useState(() =>
    candidatesOf(first, new Set(declaredSettings(root).keys())).map((each, at) => ({
      ...each,
      isOn: at === 0,
    })),
  );
  function submit(): Promise<void> {
    const [file, chosen] = [fileCalled(typed), rows.filter(({ isOn }) => isOn)];
    const [why] = chosen.flatMap(({ name }) => refuseSettingName(root, name) ?? []);
    if (why ?? !chosen.length) throw new Error(why ?? "Choose a parameter");
    if (new Set(chosen.map(({ name }) => name)).size < chosen.length)
      throw new Error("Each setting needs a name of its own");
    if (folderOf(file) !== folder) throw new Error(`The new file goes beside ${key}`);
    const plan = () => promoteInPreset(get().graph, first.instance, chosen, file);
    return extract(file, plan, get().selection);
  }
  return (
    <Form title={`Promote to a setting of ${first.instance}`} action="Promote" onSubmit={submit}>
      {rows.map((row, at) => {
        const place = `${row.node.inner?.address ?? ""}.${row.param.name}`;
        const change = (part: Partial<typeof row>) => setRows(rows.with(at, { ...row, ...part }));
        return (
          <div key={place} className="choice">
            <Field
              label={`Setting for ${place}`}
              value={row.name}
              onChange={(name) => change({ name })}
            />
            <input
              type="checkbox"
              aria-label={`Promote ${place}`}
              checked={row.isOn}
              onChange={({ target }) => change({ isOn: target.checked })}
            />
          </div>
        );
      })}
      <Field label="Preset file" value={typed} onChange={setTyped} />
      <p>
        {first.instance} changes to this new file. {key} stays as it is, for whatever else uses it.
      </p>
    </Form>
  );
}

export function PresetDialogs() {
  const question = useStore((state) => state.question);
  if (!question) return null;
  if ("nodes" in question) return <CollapseDialog {...question} />;
  const instance = question.node.inner?.instance;
  return instance === undefined ? (
    <GraphPromotion {...question} />
  ) : (
    <PresetPromotion {...question} instance={instance} />
  );
}
