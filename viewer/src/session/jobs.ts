// Work for the server besides pictures. It is always of the text on show.
import { ask, send } from "./connection";
import { hold } from "./controls";
import { sendEdit } from "./sync";

export function startRun(): void {
  hold({ playing: false, live: false });
  sendEdit();
  send({ type: "start_run" });
}

/** Cancels the run, or dismisses the outcome of one that has ended. */
export function stopRun(): void {
  send({ type: "stop_run" });
}

export async function digestOf(output: string, frame: number): Promise<string> {
  sendEdit();
  return (await ask({ type: "digest", output, frame })).digest;
}
