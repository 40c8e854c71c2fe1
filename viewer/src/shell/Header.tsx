import { Redo2, Undo2 } from "lucide-react";
import { useEffect } from "react";
import { select } from "../session/controls";
import { startRun, stopRun } from "../session/jobs";
import { isDirty, redo, save, undo } from "../session/document";
import { problemsOf } from "../session/problems";
import { get, useStore } from "../session/store";
import { commitTyping } from "./focus";
import { IconButton } from "./IconButton";
import { useShortcuts } from "./shortcuts";

/** With nothing selected, the panel lists them. */
function Problems() {
  const count = useStore((state) => problemsOf(state).length);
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
  const hasSink = useStore(({ whole }) =>
    [...whole.nodes.values()].some(({ op, bypass }) => op?.outputs.length === 0 && !bypass),
  );
  const isOpen = useStore((state) => state.connection === "open");
  const isRunning = run.state === "running";
  const title = hasSink
    ? "Write every frame of the sinks into --out"
    : "Add a write or preview node first";
  return (
    <>
      {isRunning && <button onClick={stopRun}>Cancel</button>}
      {isRunning && <progress value={run.done} max={run.total} aria-label="Run" />}
      <button disabled={!hasSink || isRunning || !isOpen} title={title} onClick={startRun}>
        Run
      </button>
    </>
  );
}

function saveWithTyping(): void {
  commitTyping();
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
    const warn = (event: Event) => isDirty(get()) && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);

  return (
    <header className="bar">
      <h1>Mane</h1>
      <span className="file">{file}</span>
      {dirty && <span className="unsaved">unsaved</span>}
      <Problems />
      <span className="spacer" />
      {connection === "dropped" && (
        <span className="dropped" role="status">
          Connection lost. Reconnecting…
        </span>
      )}
      {(connection === "dropped" || connection === "lost") && dirty && (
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
