import { useState, type ChangeEvent, type KeyboardEvent } from "react";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  /** The id of a datalist. */
  list?: string;
  multiline?: boolean;
}

/** Hands over what is typed on Enter or when it loses the focus. Escape drops it. */
export function TextField({ label, value, onChange, multiline, ...rest }: Props) {
  const [typed, setTyped] = useState<string>();
  const props = {
    ...rest,
    "aria-label": label,
    value: typed ?? value,
    spellCheck: false,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setTyped(target.value),
    onBlur: () => {
      setTyped(undefined);
      if (typed !== undefined && typed !== value) onChange(typed);
    },
    onKeyDown: (event: KeyboardEvent<HTMLElement>) => {
      if (event.key === "Escape") setTyped(undefined);
      if (event.key === "Enter" && !event.shiftKey) event.currentTarget.blur();
    },
  };
  return multiline ? <textarea rows={1} {...props} /> : <input {...props} />;
}
