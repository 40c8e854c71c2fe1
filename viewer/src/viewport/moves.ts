// Takes what belongs to a simulation through the `transform` and `fit` nodes that its hair passes.
import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import type { GraphNode } from "../graph/model";
import { component, effectiveValue } from "../graph/params";
import { findArray, type Picture } from "../session/protocol";
import type { Move, State } from "../session/store";

type Inputs = Pick<State, "graph" | "scene" | "overrides">;

function transformMatrix(node: GraphNode | undefined, inputs: Inputs, frame: number): Matrix4 {
  const vector = (name: string) => {
    const value = effectiveValue(node, name, { ...inputs, frame }) ?? 0;
    return new Vector3(...[0, 1, 2].map((axis) => Number(component(value, axis)) || 0));
  };
  const [pivot, radians] = [vector("pivot"), vector("rotate").multiplyScalar(MathUtils.DEG2RAD)];
  const turn = new Quaternion().setFromEuler(new Euler().setFromVector3(radians, "ZYX"));
  return new Matrix4()
    .compose(vector("translate").add(pivot), turn, vector("scale"))
    .multiply(new Matrix4().makeTranslation(pivot.negate()));
}

/** A `fit` scales about the origin, by a factor that only its input and output tell. */
function fitMatrix({ values }: Picture, outputs: string[]): Matrix4 {
  const [before = 0, after = 0] = outputs.map((name) => {
    const value = values.find(({ output }) => output === name);
    const points = (value && findArray(value, "P", "point")?.data) ?? [];
    return Math.hypot(...points.slice(0, 300));
  });
  const factor = before > 0 ? after / before : 1;
  return new Matrix4().makeScale(factor, factor, factor);
}

export function matrixOf(moves: Move[], inputs: Inputs, picture: Picture): Matrix4 {
  return moves.reduce(
    (matrix, { node, measured }) =>
      matrix.multiply(
        measured
          ? fitMatrix(picture, measured)
          : transformMatrix(inputs.graph.nodes.get(node), inputs, picture.frame),
      ),
    new Matrix4(),
  );
}
