import { Diamond, X } from "lucide-react";
import { useState, type SyntheticEvent } from "react";
import { isObject, type Json } from "../graph/json";
import { labelOf, type Param } from "../graph/operators";
import { INTERPOLATIONS, putKey, withKeys, type Key, type Keyed } from "../graph/params";
import { goTo } from "../session/controls";
import { get } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { NumberField } from "./NumberField";
import { ValueEditor } from "./ValueEditor";

interface Props {
  param: Param;
  written: Json | undefined;
  keyed: Keyed;
  onChange: (value: Json) => void;
}

export function KeyList({ param, written, onChange, keyed }: Props) {
  const { keys, interpolation } = keyed;
  const label = labelOf(param);
  const others = (frame: number) => keys.filter(([at]) => at !== frame);
  // A retimed key keeps its row while the user is in the list, so the next field is still its own.
  const [order, holdOrder] = useState<number[]>([]);
  const isHeld = keys.every(([at]) => order.includes(at));
  const rows = isHeld ? keys.toSorted(([a], [b]) => order.indexOf(a) - order.indexOf(b)) : keys;
  const release = ({
    currentTarget,
    relatedTarget,
  }: SyntheticEvent & { relatedTarget: unknown }) => {
    const isInside = relatedTarget instanceof Node && currentTarget.contains(relatedTarget);
    if (!isInside && !get().dragging && !currentTarget.matches(":hover, :focus-within"))
      holdOrder([]);
  };
  const retime = ([frame, value]: Key, to: number) => {
    if (others(frame).some(([at]) => at === to)) return;
    holdOrder(rows.map(([at]) => (at === frame ? to : at)));
    onChange(withKeys(written, putKey(others(frame), to, value)));
  };
  const setInterpolation = (rule: string) =>
    onChange({ ...(isObject(written) ? written : {}), interpolation: rule });
  return (
    <div className="keys" onBlur={release} onPointerLeave={release}>
      {rows.map(([frame, value], index) => (
        <div key={index} className="fields">
          <IconButton icon={Diamond} label={`Go to frame ${frame}`} onClick={() => goTo(frame)} />
          <NumberField
            label={`${label} key ${index + 1} frame`}
            value={frame}
            whole
            onChange={(to) => retime([frame, value], to)}
          />
          <ValueEditor
            {...{ param, value }}
            label={`${label} key ${index + 1}`}
            onChange={(next) => onChange(withKeys(written, putKey(keys, frame, next ?? value)))}
          />
          <IconButton
            icon={X}
            label={`Remove the key at frame ${frame}`}
            onClick={() => onChange(keys.length > 1 ? withKeys(written, others(frame)) : value)}
          />
        </div>
      ))}
      {param.type !== "bool" && (
        <select
          aria-label={`${label} interpolation`}
          value={interpolation}
          onChange={({ target }) => setInterpolation(target.value)}
        >
          {INTERPOLATIONS.map((rule) => (
            <option key={rule}>{rule}</option>
          ))}
        </select>
      )}
    </div>
  );
}
