import { useRef, useState, type ChangeEvent, type KeyboardEvent } from "react";

/** Holds what is typed in a field until Enter or a loss of focus hands it over. Escape drops it. */
export function useTyping(shown: string, onCommit: (typed: string) => unknown) {
  const [typed, setTyped] = useState<string>();
  // The blur that a key causes comes before the state has followed.
  const pending = useRef<string>(undefined);
  const hold = (text: string | undefined) => setTyped((pending.current = text));
  const field = {
    value: typed ?? shown,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      hold(target.value),
    onBlur: () => {
      const text = pending.current;
      hold(undefined);
      if (text !== undefined) onCommit(text);
    },
    onKeyDown: ({ key, shiftKey, currentTarget }: KeyboardEvent<HTMLElement>) => {
      if (key === "Escape") hold(undefined);
      if (key === "Escape" || (key === "Enter" && !shiftKey)) currentTarget.blur();
    },
  };
  return { field, drop: () => hold(undefined) };
}
