// Seeded interleavings of edits in the page and on disk, against a ledger of what each side wrote.
import assert from "node:assert/strict";
import { test } from "node:test";
import { advanced, openConflicts, rebased, redone, undone, type Draft } from "../src/graph/draft";
import { itemAt, members, type Json, type Path } from "../src/graph/json";
import { parse, setValue } from "../src/graph/text";
import { chooser } from "./support/random";

const START = `{"mane": 1, "nodes": {"a": {"op": "frizz"}, "b": {"op": "width"}}}`;
const SLOTS = ["a", "b"].flatMap((node) => ["x", "y"].map((key) => ["nodes", node, "params", key]));
const NEW_NAMES = ["frizz", "frizz2", "frizz3"];

const at = (text: string, path: Path) => itemAt(parse(text).value, path);
const notes = (text: string) => members(at(text, ["nodes"])).map(([, n]) => itemAt(n, ["note"]));

/** What one side has written and not taken back. Every value is unique. */
interface Ledger {
  values: Map<Path, Json>;
  notes: number[];
}

function play(seed: number): void {
  const choose = chooser(seed);
  const fresh = (): Ledger => ({ values: new Map(), notes: [] });
  let draft: Draft = { text: START, base: START, conflicts: [], past: [], future: [] };
  let [disk, isBroken, serial, mine] = [START, false, 0, fresh()];
  let [before, after] = [[] as Ledger[], [] as Ledger[]];
  const theirs = fresh();
  /** Values on disk that the user saw, and then typed over. */
  const seen = new Set<Json | undefined>();

  function change(text: string, ledger: Ledger): string {
    const [slot, name] = [choose(SLOTS), choose(NEW_NAMES)];
    if (choose([true, false]) && at(text, ["nodes", name]) === undefined) {
      ledger.notes.push(++serial);
      return setValue(text, ["nodes", name], { op: "frizz", note: serial });
    }
    if (ledger === mine) seen.add(at(text, slot));
    ledger.values.set(slot, ++serial);
    return setValue(text, slot, serial);
  }
  function edit(): void {
    [before, after] = [[...before, mine], []];
    mine = { values: new Map(mine.values), notes: [...mine.notes] };
    draft = advanced(draft, { text: change(draft.text, mine), conflicts: draft.conflicts });
  }
  function travel(from: Ledger[], to: Ledger[], move: typeof undone): void {
    const ledger = from.pop();
    if (!ledger) return;
    to.push(mine);
    [mine, draft] = [ledger, move(draft)];
  }
  const actions = [
    edit,
    edit,
    () => (disk = change(disk, theirs)),
    () => (isBroken = !isBroken),
    () => travel(before, after, undone),
    () => travel(after, before, redone),
    () => {
      // A reload or a kill leaves what the journal holds.
      draft = JSON.parse(JSON.stringify({ ...draft, past: [], future: [] })) as Draft;
      [before, after] = [[], []];
    },
  ];
  const check = (where: string) => {
    const open = openConflicts(draft);
    for (const [slot, value] of mine.values) assert.equal(at(draft.text, slot), value, where);
    for (const note of mine.notes) assert(notes(draft.text).includes(note), where);
    if (isBroken) return;
    for (const note of theirs.notes) assert(notes(draft.text).includes(note), where);
    for (const [slot, value] of theirs.values) {
      const isShown = at(draft.text, slot) === value || open.some((c) => c.theirs === value);
      assert(isShown || seen.has(value), where);
    }
  };
  for (let step = 0; step < 30; step++) {
    choose(actions)();
    draft = rebased(draft, isBroken ? "{ half" : disk);
    check(`seed ${seed}, step ${step}: ${draft.text}`);
  }
}

test("no interleaving of edits, undo, a broken file and restarts drops either side", () => {
  for (let seed = 1; seed <= 200; seed++) play(seed * 7919);
});
