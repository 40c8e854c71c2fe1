import { useLayoutEffect, useRef } from "react";
import { useTyping } from "./typing";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  /** The id of a datalist. */
  list?: string;
  multiline?: boolean;
  /** Keeps the end of a long text in sight, as the name in a path. */
  showsEnd?: boolean;
}

export function TextField({ label, value, onChange, multiline, showsEnd, ...rest }: Props) {
  const { field } = useTyping(value, (typed) => typed !== value && onChange(typed));
  const input = useRef<HTMLInputElement>(null);
  const scroll = () => {
    const box = input.current;
    if (showsEnd && box && box !== document.activeElement) box.scrollLeft = box.scrollWidth;
  };
  useLayoutEffect(scroll);
  const props = { ...rest, ...field, "aria-label": label, spellCheck: false };
  if (multiline) return <textarea rows={1} {...props} />;
  const onBlur = () => {
    field.onBlur();
    scroll();
  };
  const title = showsEnd ? value : undefined;
  return <input ref={input} {...props} title={title} onScroll={scroll} onBlur={onBlur} />;
}
