import { useLayoutEffect, useRef } from "react";
import type { Fault } from "../session/problems";
import { useTyping } from "./typing";

interface Props {
  label: string;
  text: string;
  fault: Fault | undefined;
  /** What it may read, shown while it is edited. */
  hint: string;
  /** The field has just been asked for: it takes the focus, and selects this part of the text. */
  opening?: [start: number, end: number] | undefined;
  /** Also with the same text, when the field is new. */
  onCommit: (text: string) => void;
  /** The focus has left it. */
  onLeave?: () => void;
}

function offsetOf(text: string, { line, column }: Fault): number {
  const lines = text.split("\n").slice(0, line - 1);
  return Math.min(
    lines.reduce((sum, each) => sum + each.length + 1, column - 1),
    text.length,
  );
}

/** A copy of the text lies behind the field, gives it its height, and marks the faulty word. */
function Backdrop({ text, at }: { text: string; at: number | undefined }) {
  const word = /^(\$?\w+|.)?/u.exec(text.slice(at))?.[0] ?? "";
  return (
    <pre aria-hidden>
      {text.slice(0, at)}
      {at !== undefined && <mark>{word || " "}</mark>}
      {at !== undefined && text.slice(at + word.length)}{" "}
    </pre>
  );
}

export function ExpressionField({ label, text, fault, hint, opening, onCommit, onLeave }: Props) {
  const { field } = useTyping(text, onCommit);
  const area = useRef<HTMLTextAreaElement>(null);
  const point = (start: number, end = start) => {
    area.current?.focus();
    area.current?.setSelectionRange(start, end);
  };
  useLayoutEffect(() => {
    if (opening) point(...opening);
  }, [opening]);
  const at = fault && field.value === text ? offsetOf(text, fault) : undefined;
  return (
    <div className="expression">
      <div className="code">
        <Backdrop text={field.value} at={at} />
        <textarea
          ref={area}
          aria-label={label}
          aria-invalid={at !== undefined}
          spellCheck={false}
          {...field}
          onBlur={() => {
            field.onBlur();
            onLeave?.();
          }}
          onKeyDown={(event) => {
            const isAccepted = event.key === "Enter" && !event.shiftKey;
            if (isAccepted) event.preventDefault();
            if (isAccepted && opening && field.value === text) onCommit(text);
            field.onKeyDown(event);
          }}
        />
        <small>{hint}</small>
      </div>
      {fault && (
        <p className="fault" role="alert" onClick={() => point(offsetOf(text, fault))}>
          {text.includes("\n") ? `line ${fault.line}, ` : ""}column {fault.column}: {fault.message}
        </p>
      )}
    </div>
  );
}
