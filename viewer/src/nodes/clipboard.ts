// Nodes go to the clipboard as JSON, so they can be pasted into another graph or a text editor.
import { useEffect } from "react";
import { addCopies } from "../graph/edits";
import { isObject, member, members, print, type Json } from "../graph/json";
import { parse } from "../graph/text";
import { select } from "../session/controls";
import { apply } from "../session/document";
import { get } from "../session/store";
import { useShortcuts } from "../shell/shortcuts";
import type { Places } from "./layout";

const PASTE_OFFSET = 30;

function selectedNodes(places: Places): Json {
  const { graph, selection } = get();
  const nodes = [...graph.nodes.values()].filter(({ name }) => selection.includes(name));
  return Object.fromEntries(
    nodes.map(({ name, json }) => {
      const { x = 0, y = 0 } = places.get(name) ?? {};
      return [name, { ...(isObject(json) ? json : {}), position: [Math.round(x), Math.round(y)] }];
    }),
  );
}

function paste(copied: Json | undefined): void {
  const nodes = members(copied);
  if (!copied || !nodes.length || !nodes.every(([, node]) => member(node, "op"))) return;
  const before = get().graph.nodes;
  apply(addCopies(copied, PASTE_OFFSET));
  select([...get().graph.nodes.keys()].filter((name) => !before.has(name)));
}

function isAboutText(): boolean {
  return document.activeElement?.matches("input, textarea") || getSelection()?.type === "Range";
}

export function useClipboard(places: Places): void {
  useShortcuts({
    "mod+a": () => select([...get().graph.nodes.keys()]),
    "mod+d": () => paste(selectedNodes(places)),
  });
  useEffect(() => {
    const removed = new AbortController();
    const onCopy = (event: ClipboardEvent) => {
      if (isAboutText() || get().selection.length === 0) return;
      event.clipboardData?.setData("text/plain", print(selectedNodes(places)));
      event.preventDefault();
    };
    const onPaste = ({ clipboardData }: ClipboardEvent) => {
      if (!isAboutText()) paste(parse(clipboardData?.getData("text/plain") ?? "").value);
    };
    document.addEventListener("copy", onCopy, removed);
    document.addEventListener("paste", onPaste, removed);
    return () => removed.abort();
  }, [places]);
}
