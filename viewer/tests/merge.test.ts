import assert from "node:assert/strict";
import { test } from "node:test";
import { equal, itemAt } from "../src/graph/json";
import { merge } from "../src/graph/merge";
import { parse } from "../src/graph/text";

const BASE = `{"mane": 1, "nodes": {
  "ball": {"op": "primitive"},
  "roots": {"op": "scatter", "inputs": {"mesh": "ball"}, "params": {"count": 5}}
}}`;

const withCount = (count: number, text = BASE) => text.replace(`"count": 5`, `"count": ${count}`);
const withBallParams = (params: string, text = BASE) =>
  text.replace(`"primitive"`, `"primitive", "params": {${params}}`);
const withoutRoots = BASE.replace(/,\n.*"roots".*/, "");

test("changes in different places are joined, with the other side's comments", () => {
  const theirs = `// new\n${withBallParams(`"size": 3`)}`;
  assert.deepEqual(merge(BASE, withCount(9), theirs), {
    text: withCount(9, theirs),
    conflicts: [],
  });
});

test("both sides may give a node its first parameter", () => {
  const merged = merge(BASE, withBallParams(`"size": 3`), withBallParams(`"segments": 4`));
  assert.deepEqual(merged, { text: withBallParams(`"segments": 4, "size": 3`), conflicts: [] });
});

test("resetting the last parameter keeps one that the other side added", () => {
  const [mine, theirs] = [
    BASE.replace(`, "params": {"count": 5}`, ""),
    BASE.replace("5", `5, "seed": 1`),
  ];
  assert.equal(merge(BASE, mine, theirs)?.text, BASE.replace(`"count": 5`, `"seed": 1`));
});

test("a revision of strokes keeps its path, whichever side's stands", () => {
  const stroked = (path: string, revision: string) =>
    withBallParams(`"path": "${path}", "revision": "${revision}"`);
  const [base, next, apart] = [stroked("a", "1"), stroked("a", "2"), stroked("b", "3")];
  const paramsOf = (text = "") => itemAt(parse(text).value, ["nodes", "ball", "params"]);
  for (const [mine, theirs, standing] of [
    [BASE, next, next],
    [next, BASE, next],
    [next, apart, next],
    [apart, next, apart],
  ] as const) {
    assert(equal(paramsOf(merge(base, mine, theirs)?.text), paramsOf(standing)), mine + theirs);
  }
});

test("where both change one value, mine stands and is reported", () => {
  const conflicts = [{ path: ["nodes", "roots", "params", "count"] }];
  assert.deepEqual(merge(BASE, withCount(6), withCount(7)), { text: withCount(6), conflicts });
});

test("a node that one side deletes and the other edits is kept", () => {
  const kept = (conflict: object) => ({ text: withCount(6), conflicts: [conflict] });
  const path = ["nodes", "roots"];
  assert.deepEqual(merge(BASE, withoutRoots, withCount(6)), kept({ path, removed: true }));
  assert.deepEqual(merge(BASE, withCount(6), withoutRoots), kept({ path }));
});

test("a node renamed here takes the other side's changes and links", () => {
  const theirs = withBallParams(`/* big */ "size": 30`).replace(
    "\n}}",
    `,\n  "smooth": {"op": "subdivide", "inputs": {"geometry": "ball.mesh"}}\n}}`,
  );
  const rename = (text: string) => text.replaceAll(`"ball`, `"head`);
  assert.deepEqual(merge(BASE, rename(BASE), theirs), { text: rename(theirs), conflicts: [] });
});

test("text that does not parse is taken only when there is nothing to lose", () => {
  assert.equal(merge(BASE, withCount(6), "{ half"), undefined);
  assert.equal(merge(BASE, BASE, "{ half")?.text, "{ half");
});

test("an edit follows a node that the other side renamed", () => {
  const theirs = BASE.replace(`"roots"`, `"seeds"`);
  assert.deepEqual(merge(BASE, withCount(6), theirs), {
    text: withCount(6, theirs),
    conflicts: [],
  });
});

test("an unrelated node of the same operator is no rename", () => {
  const mine = BASE.replace(`"scatter"`, `"scatter", "bypass": true`);
  const merged = merge(BASE, mine, withCount(99).replace(`"roots"`, `"seeds"`));
  assert.deepEqual(merged?.conflicts, [{ path: ["nodes", "roots"] }]);
  const bypass = (name: string) => itemAt(parse(merged.text).value, ["nodes", name, "bypass"]);
  assert.deepEqual([bypass("roots"), bypass("seeds")], [true, undefined]);
});

test("the parts of an amount merge one by one, and two forms are never mixed", () => {
  const [keys, expr] = [`{"keys": [[1, 2]]}`, `{"expr": "frame"}`];
  const mapped = (value: string, maps: string) => `{"value": ${value}, ${maps}}`;
  const [channel, curve] = [`"channel": "c"`, `"curve": [[0, 1]]`];
  const cases = [
    ["5", mapped("5", channel), expr, mapped(expr, channel)],
    ["5", mapped("5", channel), mapped("5", curve), mapped("5", `${channel}, ${curve}`)],
    [mapped("5", channel), "5", mapped(keys, channel), keys],
    [keys, expr, `{"keys": [[1, 3]]}`, undefined],
    ["5", keys, expr, undefined],
    ["5", mapped(keys, channel), mapped(expr, curve), undefined],
  ] as const;
  const path = ["nodes", "roots", "params", "count"];
  for (const [base, mine, theirs, joint] of cases) {
    const text = (value: string) => BASE.replace(`"count": 5`, `"count": ${value}`);
    const merged = merge(text(base), text(mine), text(theirs));
    assert.deepEqual(itemAt(parse(merged?.text ?? "").value, path), parse(joint ?? mine).value);
    assert.deepEqual(merged?.conflicts, joint ? [] : [{ path }]);
  }
});
