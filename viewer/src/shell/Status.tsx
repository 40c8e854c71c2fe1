// What needs the user's attention now. Each banner is there for exactly as long as its cause.
import { X } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { openConflicts } from "../graph/draft";
import { parse } from "../graph/text";
import { discardEdits, isDirty, placeOf, settleConflict, sideOf } from "../session/document";
import { stopRun } from "../session/jobs";
import { set, useStore, type Notice } from "../session/store";
import { IconButton } from "./IconButton";

function Banner({ level, children }: { level: Notice["level"]; children: ReactNode }) {
  return (
    <div className={`notice ${level}`} role="alert">
      {children}
    </div>
  );
}

function Conflicts() {
  const draft = useStore(useShallow(({ text, base, conflicts }) => ({ text, base, conflicts })));
  return useMemo(() => openConflicts(draft), [draft]).map((conflict) => (
    <Banner key={conflict.path.join("\n")} level="error">
      <div className="conflict" role="group" aria-label={`Conflict in ${placeOf(conflict)}`}>
        <span>
          <b>{placeOf(conflict)}</b> changed both here and on disk
        </span>
        <button onClick={() => settleConflict(conflict, "mine")}>Keep mine</button>
        <code>{sideOf(conflict.mine)}</code>
        <button onClick={() => settleConflict(conflict, "theirs")}>Take the file's</button>
        <code>{sideOf(conflict.theirs)}</code>
      </div>
    </Banner>
  ));
}

function Restored() {
  if (!useStore((state) => state.restored)) return null;
  return (
    <Banner level="warning">
      <span>These are the edits that were not saved last time.</span>
      <button onClick={() => set({ restored: false })}>Keep</button>
      <button onClick={discardEdits}>Discard</button>
    </Banner>
  );
}

function Faults() {
  const faults = useStore(
    useShallow((state) => {
      const { file, base, disk, text, saveFailure, journalFailure, connection, keptText } = state;
      const lastEdits = text === keptText ? "it offers your edits" : "download your latest edits";
      return [
        base !== disk.text &&
          `${file} on disk cannot be read: ${parse(disk.text).error ?? "it is not a JSON object"}. It is merged once it is mended.`,
        saveFailure?.text === text && `${file} was not saved: ${saveFailure.why}`,
        journalFailure &&
          isDirty(state) &&
          `Unsaved edits would not survive a crash, since their journal cannot be written: ${journalFailure}`,
        connection === "lost" &&
          `This page cannot reconnect. If the server was restarted, open the new address that it printed${isDirty(state) ? `; ${lastEdits}` : ""}.`,
      ].filter((fault) => typeof fault === "string");
    }),
  );
  return faults.map((fault) => (
    <Banner key={fault} level="error">
      <span>{fault}</span>
    </Banner>
  ));
}

function RunOutcome() {
  const { state, message = "", files = [] } = useStore((all) => all.run);
  if (state === "none" || state === "running") return null;
  const outcomes = {
    complete: "The run is complete.",
    cancelled: "The run was cancelled.",
    failed: `The run stopped: ${message}.`,
  };
  return (
    <Banner level={state === "failed" ? "error" : "info"}>
      <div>
        {outcomes[state]} It wrote {files.length || "no"} {files.length === 1 ? "file" : "files"}.
        <pre aria-label="Files written">{files.join("\n")}</pre>
      </div>
      <IconButton icon={X} label="Dismiss" onClick={stopRun} />
    </Banner>
  );
}

export function Status() {
  return (
    <>
      <Faults />
      <Restored />
      <Conflicts />
      <RunOutcome />
    </>
  );
}
