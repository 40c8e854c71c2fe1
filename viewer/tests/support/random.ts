/** A seeded source of choices. */
export function chooser(seed: number): <T>(options: readonly T[]) => T {
  let state = seed;
  return <T>(options: readonly T[]) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return options[Math.floor((state / 2 ** 32) * options.length)] as T;
  };
}
