import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { isObject, type Json, type JsonObject, type Path } from "../src/graph/json";
import { lostComments, parse, renameKey, setValue } from "../src/graph/text";
import { chooser } from "./support/random";

const CASES: [what: string, before: string, path: Path, value: Json | undefined, after: string][] =
  [
    ["a value", `{"a": 1.0, /* c */ "b": 2}`, ["b"], 3, `{"a": 1.0, /* c */ "b": 3}`],
    ["an equal value", `{"a": 24.0}`, ["a"], 24, `{"a": 24.0}`],
    ["one item", `{"a": [1.0, /* y */ 2, 3]}`, ["a"], [1, 5, 3], `{"a": [1.0, /* y */ 5, 3]}`],
    [
      "an added item",
      `[[1,0], /* end */ [9,0]]`,
      [],
      [
        [1, 0],
        [4, 2],
        [9, 0],
      ],
      `[[1,0], /* end */ [4, 2], [9,0]]`,
    ],
    ["missing objects", `{"a": {}}`, ["a", "b", "c"], [1, 2], `{"a": {"b": {"c": [1, 2]}}}`],
    ["a member a line", `{\n\t"a": 1 // one\n}`, ["b"], 2, `{\n\t"a": 1, // one\n\t"b": 2\n}`],
    ["CRLF and a trailing comma", `{\r\n "a": 1,\r\n}`, ["b"], 2, `{\r\n "a": 1,\r\n "b": 2,\r\n}`],
    [
      "a first node",
      `{\n  "nodes": {}\n}`,
      ["nodes", "a"],
      {},
      `{\n  "nodes": {\n    "a": {}\n  }\n}`,
    ],
    ["after a lone comment", `{ // none\n}`, ["a"], 1, `{ // none\n  "a": 1\n}`],
    ["removing a first member", `{"a": 1, "b": 2}`, ["a"], undefined, `{"b": 2}`],
    ["removing a last member", `{"a": 1,\n "b": 2}`, ["b"], undefined, `{"a": 1}`],
    ["removing a line", `{\n // a\n "a": 1,\n "b": 2\n}`, ["a"], undefined, `{\n // a\n "b": 2\n}`],
    [
      "removing after a comment",
      `{\n "a": 1, // a\n "b": 2\n}`,
      ["b"],
      undefined,
      `{\n "a": 1 // a\n}`,
    ],
  ];

for (const [what, before, path, value, after] of CASES) {
  test(`setValue: ${what}`, () => assert.equal(setValue(before, path, value), after));
}

test("renaming a key keeps its place and its comments", () => {
  assert.equal(
    renameKey(`{"a": /* x */ 1, "b": 2}`, ["a"], `"c"`),
    `{"\\"c\\"": /* x */ 1, "b": 2}`,
  );
});

test("only comments inside what is removed are reported lost", () => {
  const text = `{/* same */ "a": {/* same */ "b": "// text"}, "c": 1 // kept\n}`;
  assert.deepEqual(lostComments(text, setValue(text, ["a"], undefined)), ["/* same */"]);
  assert.deepEqual(lostComments(text, setValue(text, ["c"], undefined)), []);
});

test("a syntax error has its line", () => {
  assert.equal(parse(`{\n"a": 1\n"b": 2}`).error, "line 3: comma expected");
});

test("random edits of untidy text do what they do to plain objects, and keep outer comments", () => {
  const choose = chooser(7);
  const gap = () => choose(["", " ", "\n  ", "\r\n", " /* , */ ", " // }\n", "/* a\n b */"]);
  const values: Json[] = [
    1,
    "x",
    [],
    [1],
    [1, 2],
    [2, 1, 2],
    {},
    { a: 1 },
    { b: [1], c: { a: 2 } },
  ];
  const untidy = (value: Json | undefined): string => {
    const list = (items: string[]) =>
      items.map((item) => gap() + item + gap()).join(",") +
      (items.length ? choose(["", ","]) : "") +
      gap();
    if (Array.isArray(value)) return `[${list(value.map(untidy))}]`;
    if (!isObject(value)) return JSON.stringify(value);
    return `{${list(Object.entries(value).map(([key, item]) => `"${key}":${gap()}${untidy(item)}`))}}`;
  };
  for (let round = 0; round < 300; round++) {
    const model: Record<string, JsonObject> = {
      nodes: { a: choose(values), b: choose(values) },
      b: {},
    };
    let text = untidy(model).replace("{", "{/* outer */");
    for (let step = 0; step < 8; step++) {
      const [table, key] = [choose(["nodes", "b"]), choose(["a", "b", "c"])];
      const value = choose([...values, undefined, undefined, undefined]);
      const before = text;
      text = setValue(text, [table, key], value);
      model[table] = { ...model[table], [key]: value };
      const plain = (json: unknown): unknown => JSON.parse(JSON.stringify(json ?? null));
      assert.deepEqual(plain(parse(text).value), plain(model), `${before}\nbecame\n${text}`);
      assert(text.includes("/* outer */"));
    }
  }
});

test("setting a parameter in an example graph changes two lines at most, and can be taken back", () => {
  for (const name of readdirSync("../graphs").filter((each) => each.endsWith(".json"))) {
    const text = readFileSync(`../graphs/${name}`, "utf8");
    const { nodes } = JSON.parse(text) as { nodes: Record<string, { params?: object }> };
    for (const [node, { params }] of Object.entries(nodes)) {
      const path = ["nodes", node, "params", "added"];
      const edited = setValue(text, path, 0.5);
      assert(edited.split("\n").filter((line) => !text.split("\n").includes(line)).length <= 2);
      assert.equal(setValue(edited, params ? path : path.slice(0, -1), undefined), text);
    }
  }
});
