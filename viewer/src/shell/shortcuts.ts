import { useEffect } from "react";
import { isNavigating } from "./focus";

/** Such as "mod+shift+z", where "mod" is Control or Command. */
function chord({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  const parts = [(ctrlKey || metaKey) && "mod", altKey && "alt", shiftKey && "shift"];
  return [...parts.filter(Boolean), key === " " ? "space" : key.toLowerCase()].join("+");
}

/** Whether the focused element has its own use for the key. */
function isClaimed(target: EventTarget | null, keys: string): boolean {
  if (!(target instanceof Element) || keys === "mod+s") return false;
  if (target.matches("textarea, input:not([type=checkbox], [type=color], [readonly])")) return true;
  if (keys === "tab") return !document.querySelector(".graph:hover") || !isResting(target);
  if (keys === "delete" || keys === "backspace") return target.closest(".inspector") !== null;
  if (!isNavigating()) return false;
  if (target.matches("select")) return !keys.startsWith("mod+");
  return keys === "space" && target.matches("button, input, summary");
}

/** Whether the focus is on nothing, or only where a click has left it. */
function isResting(target: Element): boolean {
  return target === document.body || !target.matches(":focus-visible");
}

export function useShortcuts(actions: Record<string, () => void>): void {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const keys = chord(event);
      const action = Object.hasOwn(actions, keys) ? actions[keys] : undefined;
      if (!action || event.defaultPrevented || document.querySelector("dialog")) return;
      if (isClaimed(event.target, keys)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
