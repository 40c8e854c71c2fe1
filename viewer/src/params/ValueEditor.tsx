// The control for one plain value of a parameter, by its kind.
import { expressionOf } from "../graph/forms";
import { print, type Json } from "../graph/json";
import type { Param } from "../graph/operators";
import { component, constrain, defaultOf, findChoice, scaleOf } from "../graph/params";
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
  /** A number field takes "=" and an expression. */
  canCompute?: boolean;
  onChange: (value: Json | undefined) => void;
}

function Scalar(props: Props & { vector?: Json }) {
  const { param, label, value, unit, onChange, vector, canCompute } = props;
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
      onFormula={canCompute ? (expr) => onChange({ expr }) : undefined}
    />
  );
}

function Vector({ param, label, value, onChange, canCompute }: Props) {
  const numbers = [0, 1, 2].map((axis) => Number(component(value, axis)) || 0);
  const usual = (axis: number) => component(defaultOf(param, get().scene), axis);
  const take = (axis: number, typed: Json | undefined) => {
    const formula = expressionOf(typed);
    if (formula === undefined) onChange(numbers.with(axis, Number(typed ?? usual(axis)) || 0));
    else onChange({ expr: `[${numbers.map(String).with(axis, formula).join(", ")}]` });
  };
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
          canCompute={canCompute}
          onChange={(typed) => take(axis, typed)}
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

export function ValueEditor(props: Props) {
  const { param, label, value, onChange } = props;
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
