// What a tab takes through a reload: its history, and edits that the server has yet to receive.
import type { Draft } from "../graph/draft";

export interface Memory extends Draft {
  /** The latest texts that the server has journalled, and been sent. */
  keptText: string;
  offeredText: string;
  restored: boolean;
}

/** The address has the token, so another server on the same port finds nothing. */
const KEY = `draft ${location.search}`;

/** The browser's quota is a few megabytes, so the farthest steps of a large graph are left out. */
export function remember(memory: Memory): void {
  const { past, future } = memory;
  for (let steps = Math.max(past.length, future.length, 1); steps >= 1; steps >>= 1) {
    try {
      const nearest = { past: past.slice(-steps), future: future.slice(-steps) };
      sessionStorage.setItem(KEY, JSON.stringify({ ...memory, ...nearest }));
      return;
    } catch {
      continue;
    }
  }
}

/** Only once, since a duplicated tab would otherwise inherit an old state. */
export function recall(): Memory | undefined {
  const stored = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return stored === null ? undefined : (JSON.parse(stored) as Memory);
}
