// One rule for fields: what was typed is committed, where it was typed, before anything else
// happens. A field commits when it loses the focus, so a press takes the focus away first.
import { flushSync } from "react-dom";
import { get } from "../session/store";

let byKeyboard = false;
let committedByPress: Element | undefined;

export function commitTyping(): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement) flushSync(() => focused.blur());
}

/** Whether the focus came by Tab. Only then do buttons and menus keep the keys that work them. */
export function isNavigating(): boolean {
  return byKeyboard;
}

/** Whether the press that is being handled has just committed a field inside `holder`. */
export function hasJustCommitted(holder: Element | null): boolean {
  return holder?.contains(committedByPress ?? null) ?? false;
}

function onPress({ target }: PointerEvent): void {
  const focused = document.activeElement;
  [byKeyboard, committedByPress] = [false, undefined];
  if (!focused || !(target instanceof Element) || focused.contains(target)) return;
  if (target.closest(".add-menu, dialog")) return;
  const { text } = get();
  commitTyping();
  if (get().text !== text) committedByPress = focused;
}

function onKey({ key }: KeyboardEvent): void {
  byKeyboard ||= key === "Tab";
  committedByPress = undefined;
}

export function watchFocus(): void {
  addEventListener("pointerdown", onPress, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("beforeunload", commitTyping);
  addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement && !byKeyboard) target.blur();
  });
}
