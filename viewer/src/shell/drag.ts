import type { PointerEvent as ReactPointerEvent } from "react";
import { revertDrag, setDragging } from "../session/document";

/** Follows the pointer until it is released. Edits made on the way are undone as one, or by Escape. */
export function drag(
  start: ReactPointerEvent,
  onMove: (event: PointerEvent) => void,
  onEnd?: (cancelled: boolean) => void,
): void {
  if (start.button !== 0) return;
  const ended = new AbortController();
  const end = (cancelled: boolean) => {
    ended.abort();
    setDragging(false);
    onEnd?.(cancelled);
  };
  const cancel = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    revertDrag();
    end(true);
  };
  setDragging(true);
  addEventListener("pointermove", onMove, ended);
  addEventListener("pointerup", () => end(false), ended);
  addEventListener("pointercancel", () => end(true), ended);
  addEventListener("keydown", cancel, { signal: ended.signal, capture: true });
}
