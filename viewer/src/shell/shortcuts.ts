import { useEffect } from "react";
import { get } from "../session/store";

/** Such as "mod+shift+z", where "mod" is Control or Command. */
function chord({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  const parts = [(ctrlKey || metaKey) && "mod", altKey && "alt", shiftKey && "shift"];
  return [...parts.filter(Boolean), key === " " ? "space" : key.toLowerCase()].join("+");
}

/** Whether the focused element has its own use for the key. */
function isClaimed(target: EventTarget | null, keys: string): boolean {
  if (!(target instanceof Element) || keys === "mod+s") return false;
  if (target.matches("textarea, input:not([type=checkbox], [type=color], [readonly])")) return true;
  if (target.matches("select")) return !keys.startsWith("mod+");
  if (keys === "tab") return target !== document.body && !document.querySelector(".graph:hover");
  return (
    keys === "space" && target.matches("input[type=checkbox]:focus-visible, summary:focus-visible")
  );
}

export function useShortcuts(actions: Record<string, () => void>): void {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const keys = chord(event);
      const action = Object.hasOwn(actions, keys) ? actions[keys] : undefined;
      if (!action || event.defaultPrevented || get().confirmation) return;
      if (isClaimed(event.target, keys)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
