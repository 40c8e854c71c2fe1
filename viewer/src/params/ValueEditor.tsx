// The control for one plain value of a parameter, by its kind.
import { isNumbers, print, type Json } from "../graph/json";
import type { Param } from "../graph/operators";
import {
  component,
  constrain,
  defaultOf,
  expressionOf,
  findChoice,
  scaleOf,
} from "../graph/params";
import { parse } from "../graph/text";
import { get, notify, useStore } from "../session/store";
import { BrowseButton } from "./FileBrowser";
import { NumberField } from "./NumberField";
import { RampEditor } from "./RampEditor";
import { TextField } from "./TextField";

export const ATTRIBUTE_LIST = "attribute-names";

interface Props {
  param: Param;
  label: string;
  /** Null when unset. */
  value: Json;
  unit?: string;
  /** A path is that of a file to read. */
  browses?: boolean;
  onChange: (value: Json | undefined) => void;
}

function Scalar({ param, label, value, unit, onChange, vector }: Props & { vector?: Json }) {
  const scene = useStore((state) => state.scene);
  const take = (number: number) => {
    const allowed = constrain(param, number);
    if (allowed !== number && !get().dragging)
      notify("warning", `${label} cannot be ${number}, so it is ${allowed}`);
    onChange(allowed);
  };
  return (
    <NumberField
      {...{ label, unit }}
      value={typeof value === "number" ? value : undefined}
      whole={param.type === "int"}
      {...scaleOf(param, vector ?? value, scene)}
      onChange={take}
      onClear={() => onChange(undefined)}
    />
  );
}

function Vector({ param, label, value, onChange }: Props) {
  const numbers = [0, 1, 2].map((axis) => Number(component(value, axis)) || 0);
  const usual = (axis: number) => component(defaultOf(param, get().scene), axis);
  const isColour = param.name.endsWith("color") && param.min === 0 && param.max === 1;
  const hex = numbers
    .map((n) =>
      Math.round(255 * n)
        .toString(16)
        .padStart(2, "0"),
    )
    .join("");
  const channel = (text: string, at: number) =>
    Math.round(parseInt(text.slice(at, at + 2), 16) / 0.255) / 1000;
  return (
    <>
      {["x", "y", "z"].map((name, axis) => (
        <Scalar
          key={name}
          param={param}
          label={`${label} ${name}`}
          value={value === null ? null : (numbers[axis] ?? 0)}
          vector={numbers}
          onChange={(number) => onChange(numbers.with(axis, Number(number ?? usual(axis)) || 0))}
        />
      ))}
      {isColour && (
        <input
          type="color"
          aria-label={label}
          value={`#${hex}`}
          onChange={({ target }) => onChange([1, 3, 5].map((at) => channel(target.value, at)))}
        />
      )}
    </>
  );
}

function Choice({ param, label, value, onChange }: Props) {
  const choices = param.choices ?? [];
  const chosen = findChoice(choices, value);
  return (
    <select
      aria-label={label}
      value={chosen ?? ""}
      onChange={({ target }) => onChange(target.value)}
    >
      {chosen === undefined && (
        <option value="" disabled>
          {value === null ? "unset" : print(value)}
        </option>
      )}
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {choice.replaceAll("_", " ")}
        </option>
      ))}
    </select>
  );
}

function Source({ label, value, onChange }: Props) {
  const take = (text: string) => {
    const parsed = text.trim() ? parse(text) : undefined;
    if (parsed?.error) notify("warning", `${label} needs JSON: ${parsed.error}`);
    else onChange(parsed?.value);
  };
  const text = value === null ? "" : print(value);
  return <TextField multiline label={label} placeholder="unset" value={text} onChange={take} />;
}

/** A plain value that is typed here ends the expression. */
function Expression({ label, text, onChange }: Props & { text: string }) {
  const take = (typed: string) => {
    const { value, error } = parse(typed);
    const isPlain = typeof value === "number" || typeof value === "boolean" || isNumbers(value, 3);
    if (!typed.trim()) onChange(undefined);
    else onChange(isPlain && !error && !/[#/]/.test(typed) ? value : { expr: typed });
  };
  return <TextField multiline={text.includes("\n")} label={label} value={text} onChange={take} />;
}

export function ValueEditor(props: Props) {
  const { param, label, value, onChange } = props;
  const text = param.type === "json" ? undefined : expressionOf(value);
  if (text !== undefined) return <Expression {...props} text={text} />;
  switch (param.type) {
    case "bool":
      return (
        <input
          type="checkbox"
          aria-label={label}
          checked={value === true}
          ref={(box) => {
            if (box) box.indeterminate = value === null;
          }}
          onChange={({ target }) => onChange(target.checked)}
        />
      );
    case "int":
    case "float":
      return <Scalar {...props} />;
    case "vec3":
      return <Vector {...props} />;
    case "enum":
      return <Choice {...props} />;
    case "ramp":
      return <RampEditor {...props} />;
    case "string":
    case "path":
    case "channel":
      return (
        <>
          <TextField
            label={label}
            showsEnd={param.type === "path"}
            value={typeof value === "string" ? value : ""}
            placeholder={param.required ? "required" : "unset"}
            list={param.type === "channel" ? ATTRIBUTE_LIST : undefined}
            onChange={(text) => onChange(text || undefined)}
          />
          {param.type === "path" && props.browses && (
            <BrowseButton label={label} onPick={onChange} />
          )}
        </>
      );
    default:
      return <Source {...props} />;
  }
}
