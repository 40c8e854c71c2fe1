import { useState, type KeyboardEvent, type PointerEvent as ReactPointerEvent } from "react";
import { tidy } from "../graph/params";
import { notify } from "../session/store";
import { drag } from "../shell/drag";

interface Props {
  label: string;
  /** Undefined when unset. */
  value: number | undefined;
  onChange: (value: number) => void;
  /** Called when the field is emptied. */
  onClear?: () => void;
  whole?: boolean;
  /** A range small enough to drag across, shown as a bar. */
  span?: [number, number];
  unit?: string;
}

const DRAG_THRESHOLD = 3;

/** Without a span, a drag is in proportion to the value, so it suits 0.001 as well as 50,000. */
function dragged({ value = 0, span, whole }: Props, pixels: number): number {
  const scale = span ? (span[1] - span[0]) / 160 : (Math.abs(value) || 1) / 100;
  const perPixel = whole ? Math.max(scale, 0.1) : scale;
  const step = Math.max(10 ** Math.floor(Math.log10(perPixel * 2)), whole ? 1 : 0);
  return tidy(Math.round((value + pixels * perPixel) / step) * step);
}

/** Click to type a number; drag sideways to change it, with Shift for finer steps. */
export function NumberField(props: Props) {
  const { label, value, onChange, onClear, span, unit } = props;
  const [typed, setTyped] = useState<string>();
  const shown = value === undefined ? "" : String(tidy(value, Number.isInteger(value) ? 12 : 6));

  function onPointerDown(start: ReactPointerEvent<HTMLInputElement>): void {
    const input = start.currentTarget;
    if (document.activeElement === input) return;
    start.preventDefault();
    let [pixels, last, moved] = [0, start.clientX, false];
    const move = ({ clientX, shiftKey }: PointerEvent) => {
      moved ||= Math.abs(clientX - start.clientX) > DRAG_THRESHOLD;
      if (!moved) return;
      pixels += (clientX - last) * (shiftKey ? 0.1 : 1);
      last = clientX;
      onChange(dragged(props, pixels));
    };
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    drag(start, move, () => {
      if (!moved) input.focus();
    });
  }

  function onBlur(): void {
    setTyped(undefined);
    if (typed === undefined) return;
    if (typed.trim() === "") onClear?.();
    else if (Number.isFinite(Number(typed))) onChange(Number(typed));
    else notify("warning", `${label} needs a number, not "${typed}"`);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const nudge = { ArrowUp: 10, ArrowDown: -10 }[event.key];
    if (event.key === "Enter") event.currentTarget.blur();
    if (event.key === "Escape" || nudge) setTyped(undefined);
    if (nudge) onChange(dragged(props, nudge));
  }

  const filled = span && value !== undefined ? (value - span[0]) / (span[1] - span[0]) : 0;
  return (
    <span className="number" style={{ backgroundSize: `${100 * filled}% 100%` }}>
      <input
        aria-label={label}
        inputMode="decimal"
        placeholder="unset"
        value={typed ?? shown}
        onChange={({ target }) => setTyped(target.value)}
        onFocus={({ target }) => target.select()}
        {...{ onPointerDown, onBlur, onKeyDown }}
      />
      {unit && <small>{unit}</small>}
    </span>
  );
}
