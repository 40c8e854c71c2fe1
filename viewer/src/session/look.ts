// What the viewport takes from the graph's previews.
import { upstream, type Graph, type GraphNode } from "../graph/model";
import { effectiveValue } from "../graph/params";
import type { State } from "./store";

/** The preview that is on show, or else the first that shows the node, or else the first of all. */
export function previewOf(graph: Graph, viewed: string | undefined): GraphNode | undefined {
  const previews = [...graph.nodes.values()].filter(({ op }) =>
    op?.params.some(({ name }) => name === "hair_color"),
  );
  const shows = ({ name }: GraphNode) =>
    upstream(graph, [name]).some((node) => node.name === viewed);
  return previews.find(shows) ?? previews[0];
}

/** As the preview asks, and always below a `color` node, which would else seem to do nothing. */
export function showsOwnColours(
  state: Pick<State, "graph" | "viewed" | "scene" | "overrides">,
): boolean {
  const { graph, viewed = "", scene } = state;
  const asked = effectiveValue(previewOf(graph, viewed), "own_color", {
    ...state,
    frame: scene.frames[0],
  });
  return asked === true || upstream(graph, [viewed]).some(({ opName }) => opName === "color");
}
