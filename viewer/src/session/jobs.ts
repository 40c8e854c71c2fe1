// Work for the server besides pictures. It is always of the text on show.
import { ask, send } from "./connection";
import { notify, reason, set } from "./store";
import { sendEdit } from "./sync";

export async function runSinks(): Promise<void> {
  set({ run: { done: 0, total: 1 }, playing: false, live: false });
  sendEdit();
  try {
    await ask({ type: "run" });
    notify("info", "The run is complete");
  } catch (error) {
    notify("error", `The run stopped: ${reason(error)}`);
  }
  set({ run: undefined });
}

export function cancelRun(): void {
  send({ type: "cancel" });
}

export async function digestOf(output: string, frame: number): Promise<string> {
  sendEdit();
  return (await ask({ type: "digest", output, frame })).digest;
}
