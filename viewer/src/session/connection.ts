// The WebSocket to the server, opened again whenever it drops.
import { decodePicture, type Answer, type Message, type Picture, type Request } from "./protocol";

const RETRY_MILLISECONDS = { least: 200, most: 3000 };

interface Waiting {
  resolve: (answer: Answer) => void;
  reject: (error: Error) => void;
}

type Question<R = Request> = R extends { id: number } ? Omit<R, "id"> : never;
interface AnswerTypes {
  save: "saved";
  list: "listing";
  stroke: "stroked";
  drop_stroke: "stroked";
  create_preset: "created";
}
type AnswerTo<Q extends Question> = Extract<
  Answer,
  { type: Q["type"] extends keyof AnswerTypes ? AnswerTypes[Q["type"]] : Q["type"] }
>;

let socket: WebSocket | undefined;
let lastId = 0;
const waiting = new Map<number, Waiting>();

export function nextId(): number {
  return ++lastId;
}

export function send(request: Request): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
}

/** Sends a request that has one answer. It fails if the server refuses or the connection drops. */
export function ask<Q extends Question>(question: Q): Promise<AnswerTo<Q>> {
  return new Promise<Answer>((resolve, reject) => {
    if (socket?.readyState !== WebSocket.OPEN) throw new Error("the server is not connected");
    const id = nextId();
    waiting.set(id, { resolve, reject });
    send({ ...question, id } as Request);
  }) as Promise<AnswerTo<Q>>;
}

/** Whether the message was the answer to an `ask`. */
function settle(message: Message): boolean {
  if (!("id" in message) || message.type === "geometry") return false;
  const asker = waiting.get(message.id ?? 0);
  if (message.type === "failed") asker?.reject(new Error(message.message));
  else asker?.resolve(message);
  return waiting.delete(message.id ?? 0);
}

/** It keeps trying, but after a few seconds of that the server counts as lost. */
export function connect(
  onMessage: (message: Message) => void,
  onDrop: (isLost: boolean) => void,
  delay = RETRY_MILLISECONDS.least,
): void {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  let picture: Picture | undefined;
  socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`);
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    delay = RETRY_MILLISECONDS.least;
    const message =
      typeof data === "string"
        ? (JSON.parse(data) as Message)
        : (picture = decodePicture(data, picture));
    if (!settle(message)) onMessage(message);
  };
  socket.onclose = () => {
    for (const asker of waiting.values()) asker.reject(new Error("the connection dropped"));
    waiting.clear();
    onDrop(delay === RETRY_MILLISECONDS.most);
    setTimeout(() => {
      connect(onMessage, onDrop, Math.min(delay * 2, RETRY_MILLISECONDS.most));
    }, delay);
  };
}
