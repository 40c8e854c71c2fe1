// The attributes worth suggesting: those of what is on show, not of its colliders and overlays.
import type { AttributeName } from "../session/protocol";
import type { State } from "../session/store";
import { canPaint } from "./paint";

function namesOf({ shown }: State, withSkins: boolean, fits: (each: AttributeName) => boolean) {
  const subjects = shown?.cast.subjects ?? [];
  const outputs = withSkins ? subjects.flatMap((each) => [each, `${each}/mesh`]) : subjects;
  const values = shown?.picture.values.filter(({ output }) => outputs.includes(output)) ?? [];
  const found = values.flatMap(({ available }) => available.filter(canPaint).filter(fits));
  return [...new Set(found.map(({ name }) => name))].sort();
}

/** A frame is a quaternion, whose length is always 1. */
export function colourNames(state: State): string[] {
  return namesOf(state, state.layers.has("skin"), ({ name }) => !name.endsWith("root_frame"));
}

/** A channel multiplies by one number, which an id is not. */
export function channelNames(state: State): string[] {
  return namesOf(
    state,
    false,
    ({ name, components }) => components === 1 && !/(^|_)id$/.test(name),
  );
}
