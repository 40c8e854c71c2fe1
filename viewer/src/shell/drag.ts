import type { PointerEvent as ReactPointerEvent } from "react";
import { setDragging } from "../session/document";

/** Follows the pointer until it is released. Edits made on the way are undone as one. */
export function drag(
  start: ReactPointerEvent,
  onMove: (event: PointerEvent) => void,
  onEnd?: () => void,
): void {
  if (start.button !== 0) return;
  const ended = new AbortController();
  const end = () => {
    ended.abort();
    setDragging(false);
    onEnd?.();
  };
  setDragging(true);
  addEventListener("pointermove", onMove, ended);
  addEventListener("pointerup", end, ended);
  addEventListener("pointercancel", end, ended);
}
