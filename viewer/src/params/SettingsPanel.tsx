// The settings that the graph's nodes share, and that its instances get if it is used as a preset.
import { Pencil } from "lucide-react";
import { useState } from "react";
import { member, type Json } from "../graph/json";
import { labelOf, type Param } from "../graph/operators";
import { isAmount, overrideOf } from "../graph/params";
import { declaredSettings, dependantsOf, refuseSettingName } from "../graph/settings";
import { removeSetting, renameSetting, setSetting, settingParam } from "../graph/settings";
import { apply } from "../session/document";
import { get, notify, useStore } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { ParamRow } from "./ParamRow";
import { TextField } from "./TextField";

const WORDS = ["label", "group", "help"];
const LIMITS = ["min", "max"];

function rename(from: string, to: string): void {
  const why = refuseSettingName(get().graph.root, to);
  if (why) notify("warning", why);
  else apply(renameSetting(from, to));
}

function remove(name: string): void {
  const [path] = dependantsOf(get().graph, name);
  const place = path?.filter((key) => key !== "nodes" && key !== "params").join(".");
  if (place) notify("warning", `${place} computes with $${name}; change that first`);
  else apply(removeSetting(name));
}

function Definition({ param, declared }: { param: Param; declared: Json }) {
  const { name } = param;
  const keys = isAmount(param) && param.type !== "bool" ? [...WORDS, ...LIMITS] : WORDS;
  return (
    <div className="maps-rows">
      <div className="row">
        <span className="label">Name</span>
        <div className="fields">
          <TextField
            label={`Name of ${name}`}
            value={name}
            onChange={(to) => rename(name, to.trim())}
          />
        </div>
      </div>
      {keys.map((key) => (
        <ParamRow
          key={key}
          caption={labelOf({ name: key })}
          param={{
            ...{ name, label: `${labelOf({ name: key })} of ${name}`, default: null },
            type: LIMITS.includes(key) ? "float" : "string",
          }}
          written={member(declared, key)}
          override={undefined}
          onChange={(value) => apply(setSetting(name, key, value))}
        />
      ))}
      <div className="row">
        <button title="The parameters that have it get its value" onClick={() => remove(name)}>
          Remove {name}
        </button>
      </div>
    </div>
  );
}

function Setting({ param, declared }: { param: Param; declared: Json }) {
  const overrides = useStore((state) => state.overrides);
  const [isOpen, setOpen] = useState(false);
  const label = `Define ${labelOf(param)}`;
  return (
    <>
      <ParamRow
        param={param}
        owner={null}
        browses
        written={member(declared, "default")}
        override={overrideOf(overrides, "interface", param.name)}
        onChange={(value) => apply(setSetting(param.name, "default", value))}
        extra={
          <IconButton
            icon={Pencil}
            label={label}
            pressed={isOpen}
            onClick={() => setOpen(!isOpen)}
          />
        }
      />
      {isOpen && <Definition {...{ param, declared }} />}
    </>
  );
}

export function SettingsPanel() {
  const root = useStore((state) => state.graph.root);
  const settings = [...declaredSettings(root)].map(([name, declared], place) => ({
    ...{ place, declared },
    param: settingParam(name, declared),
  }));
  const titleOf = ({ param }: { param: Param }) => param.group ?? "Settings";
  return [...new Set(settings.map(titleOf))].map((title) => (
    <details key={title} open>
      <summary>{title}</summary>
      <div className="rows">
        {settings
          .filter((setting) => titleOf(setting) === title)
          .map(({ place, ...setting }) => (
            // By place, so that a setting's definition stays open while it is renamed.
            <Setting key={place} {...setting} />
          ))}
      </div>
    </details>
  ));
}
