// What React Flow leaves to its host: cancelling a drag, and bringing new nodes into sight.
import { useReactFlow, useStoreApi } from "@xyflow/react";
import { useEffect, useRef } from "react";
import type { Graph } from "../graph/model";
import { get } from "../session/store";
import { NEW_NODE_HEIGHT, NODE_WIDTH, type Places } from "./layout";

/** Escape ends the drag of a wire or of nodes. Returns whether it is Escape that is ending one. */
export function useEscape(): () => boolean {
  const store = useStoreApi();
  const cancelling = useRef(false);
  useEffect(() => {
    const cancel = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      const { connection } = store.getState();
      if (!connection.inProgress && !document.querySelector(".react-flow__node.dragging")) return;
      event.preventDefault();
      // React Flow ends a drag only when the button is released.
      cancelling.current = true;
      document.dispatchEvent(new MouseEvent("mouseup", { view: window, bubbles: true }));
      cancelling.current = false;
    };
    addEventListener("keydown", cancel, { capture: true });
    return () => removeEventListener("keydown", cancel, { capture: true });
  }, [store]);
  return () => cancelling.current;
}

/** Pans to a node that the user has just added or pasted, if it is out of sight. */
export function useReveal(graph: Graph, places: Places): void {
  const [flow, store] = [useReactFlow(), useStoreApi()];
  const known = useRef(graph);
  useEffect(() => {
    const added = get().selection.find((name) => !known.current.nodes.has(name));
    known.current = graph;
    const at = added === undefined ? undefined : places.get(added);
    if (!at) return;
    const { width, height } = store.getState();
    const { x, y, zoom } = flow.getViewport();
    const within = (shift: number, start: number, size: number, room: number) =>
      Math.max(Math.min(shift, room - (start + size) * zoom), -start * zoom);
    void flow.setViewport({
      x: within(x, at.x, NODE_WIDTH, width),
      y: within(y, at.y, NEW_NODE_HEIGHT, height),
      zoom,
    });
  }, [graph, places, flow, store]);
}
