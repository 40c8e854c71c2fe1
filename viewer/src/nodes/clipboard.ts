// Nodes go to the clipboard as JSON, so they can be pasted into another graph or a text editor.
import { useEffect } from "react";
import { addCopies } from "../graph/edits";
import { isNumbers, isObject, member, members, print, type Json } from "../graph/json";
import { parse } from "../graph/text";
import { select } from "../session/controls";
import { apply } from "../session/document";
import { get } from "../session/store";
import { useShortcuts } from "../shell/shortcuts";
import { canRewire, remove } from "./actions";
import { clearance, NEW_NODE_HEIGHT, type Places } from "./layout";

function selectedNodes(places: Places): Json {
  const { level, selection } = get();
  const nodes = [...level.nodes.values()].filter(
    ({ name, isInput }) => selection.includes(name) && !isInput,
  );
  return Object.fromEntries(
    nodes.map(({ name, label = name, json }) => {
      const { x = 0, y = 0 } = places.get(name) ?? {};
      return [label, { ...(isObject(json) ? json : {}), position: [Math.round(x), Math.round(y)] }];
    }),
  );
}

function paste(copied: Json | undefined, places: Places): void {
  const nodes = members(copied);
  const isNode = ([, node]: [string, Json]) => member(node, "op") ?? member(node, "preset");
  if (!copied || !nodes.length || !nodes.every(isNode) || !canRewire()) return;
  const before = get().graph.nodes;
  const corners = nodes
    .map(([, node]) => member(node, "position"))
    .filter((at) => isNumbers(at, 2))
    .map(([x = 0, y = 0]) => ({ x, y }));
  const y = corners.length ? clearance(get().graph, places, corners, NEW_NODE_HEIGHT) : 0;
  apply(addCopies(copied, { x: 0, y }));
  select([...get().graph.nodes.keys()].filter((name) => !before.has(name)));
}

function isAboutText(): boolean {
  return (
    document.activeElement?.matches("input:not([type=checkbox]), textarea") ||
    getSelection()?.type === "Range"
  );
}

export function useClipboard(places: Places): void {
  useShortcuts({
    "mod+a": () => select([...get().level.nodes.keys()]),
    "mod+d": () => paste(selectedNodes(places), places),
  });
  useEffect(() => {
    const removed = new AbortController();
    const onCopy = (event: ClipboardEvent) => {
      if (isAboutText() || get().selection.length === 0) return;
      event.clipboardData?.setData("text/plain", print(selectedNodes(places)));
      event.preventDefault();
      if (event.type === "cut") remove(get().selection, []);
    };
    const onPaste = ({ clipboardData }: ClipboardEvent) => {
      if (!isAboutText()) paste(parse(clipboardData?.getData("text/plain") ?? "").value, places);
    };
    document.addEventListener("copy", onCopy, removed);
    document.addEventListener("cut", onCopy, removed);
    document.addEventListener("paste", onPaste, removed);
    return () => removed.abort();
  }, [places]);
}
