import { Redo2, Undo2 } from "lucide-react";
import { useEffect } from "react";
import { select } from "../session/controls";
import { cancelRun, runSinks } from "../session/jobs";
import { isDirty, redo, save, undo } from "../session/document";
import { get, useStore } from "../session/store";
import { IconButton } from "./IconButton";
import { useShortcuts } from "./shortcuts";

/** With nothing selected, the panel lists them. */
function Problems() {
  const count = useStore((state) => state.problems.length);
  if (count === 0) return null;
  return (
    <button
      className="problems"
      title="mane run would refuse this graph"
      onClick={() => select([])}
    >
      {count} {count === 1 ? "problem" : "problems"}
    </button>
  );
}

function RunButton() {
  const run = useStore((state) => state.run);
  const hasSink = useStore(({ graph }) =>
    [...graph.nodes.values()].some(({ op, bypass }) => op?.outputs.length === 0 && !bypass),
  );
  if (run) {
    return (
      <>
        <progress value={run.done} max={run.total} aria-label="Run" />
        <button onClick={cancelRun}>Cancel</button>
      </>
    );
  }
  const title = hasSink
    ? "Write every frame of the sinks into --out"
    : "Add a write or preview node first";
  return (
    <button disabled={!hasSink} title={title} onClick={() => void runSinks()}>
      Run
    </button>
  );
}

/** A field hands over what is typed in it when it loses the focus. */
function saveWithTyping(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  save();
}

function download(): void {
  const { text, file } = get();
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  URL.revokeObjectURL(href);
}

export function Header() {
  const file = useStore((state) => state.file);
  const dirty = useStore(isDirty);
  const connection = useStore((state) => state.connection);
  const canUndo = useStore((state) => state.past.length > 0);
  const canRedo = useStore((state) => state.future.length > 0);

  useShortcuts({ "mod+s": saveWithTyping, "mod+z": undo, "mod+shift+z": redo, "mod+y": redo });
  useEffect(() => {
    document.title = `${dirty ? "• " : ""}${file} – Mane`;
  }, [file, dirty]);
  useEffect(() => {
    if (!dirty) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [dirty]);

  return (
    <header className="bar">
      <h1>Mane</h1>
      <span className="file">{file}</span>
      {dirty && <span className="unsaved">unsaved</span>}
      <Problems />
      <span className="spacer" />
      {connection === "dropped" && (
        <span className="dropped" role="status">
          Connection lost. Reconnecting; your edits are kept.
        </span>
      )}
      {connection === "dropped" && dirty && (
        <button title="In case the server is gone for good" onClick={download}>
          Download the graph
        </button>
      )}
      <IconButton icon={Undo2} label="Undo" shortcut="Ctrl+Z" disabled={!canUndo} onClick={undo} />
      <IconButton
        icon={Redo2}
        label="Redo"
        shortcut="Ctrl+Shift+Z"
        disabled={!canRedo}
        onClick={redo}
      />
      <RunButton />
      <button className={dirty ? "primary" : ""} title="Ctrl+S" onClick={save}>
        Save
      </button>
    </header>
  );
}
