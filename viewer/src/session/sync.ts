// Keeps the server in step with the store. There is at most one edit and one view in flight, and
// each is the latest, so neither side builds up a backlog however slow the other is.
import { merge } from "../graph/merge";
import type { Catalogue } from "../graph/operators";
import { castOf, viewOf } from "./cast";
import { connect, nextId, send } from "./connection";
import { clamp, playRange } from "./controls";
import { adopt, orEmpty, reading, takeDisk } from "./document";
import { PROTOCOL } from "./protocol";
import type { Failure, Hello, Message, Picture, Plugins, Verdict } from "./protocol";
import { get, notify, set, useStore, type Cast } from "./store";

/** During a drag a view gets this long to finish, or nothing would be seen until the drag ended. */
const PATIENCE_MILLISECONDS = 400;

let revision = 0;
/** The last text sent on this connection, and the last that the server is known to hold. */
let sentText: string | undefined;
let agreedText = "";
/** Another page's text. Sending it back could undo what that page has done since. */
let followedText: string | undefined;
let awaitingVerdict = false;
/** The last view asked for. Cleared to ask again. */
let askedView = "";
let inFlight: { id: number; cast: Cast; since: number } | undefined;
/** When the picture on show is due to be followed by the next. */
let dueAt = 0;
let shownAt = 0;
let playTimer: number | undefined;
let syncTimer: number | undefined;

export function start(): void {
  useStore.subscribe(() => {
    queueMicrotask(sync);
  });
  connect(receive, () => {
    inFlight = undefined;
    askedView = "";
    set({ connection: "dropped", busy: false });
  });
}

function sync(): void {
  const state = get();
  clearTimeout(syncTimer);
  if (state.connection !== "open" || awaitingVerdict) return;
  const patience = inFlight ? inFlight.since + PATIENCE_MILLISECONDS - performance.now() : 0;
  if (state.dragging && patience > 0) {
    syncTimer = window.setTimeout(sync, patience);
  } else if (state.text !== sentText) {
    sendEdit();
  } else {
    askForView();
  }
}

/** Hands the server the text, if it does not have it yet. */
export function sendEdit(): void {
  const { text } = get();
  if (text === sentText) return;
  send({ type: "edit", revision: ++revision, text: text === followedText ? undefined : text });
  [sentText, followedText, awaitingVerdict] = [text, undefined, true];
}

function askForView(): void {
  const state = get();
  const cast = castOf(state);
  const view = viewOf(state, cast);
  const key = JSON.stringify([view, state.playing]);
  if (key === askedView) return;
  askedView = key;
  clearTimeout(playTimer);
  if (view.outputs.length === 0) {
    inFlight = undefined;
    set({ shown: undefined, failure: undefined, busy: false, cachedFrames: [] });
    return;
  }
  inFlight = { id: nextId(), cast, since: performance.now() };
  send({ type: "view", id: inFlight.id, ...view });
  set({ busy: true });
}

/** A live simulation cannot jump back to the start, so there the clock stops and the hair goes on. */
function advance(): void {
  const state = get();
  const [first, last] = playRange(state);
  const atEnd = state.frame + 1 > last;
  if (state.live) askedView = "";
  if (!state.playing) sync();
  else if (atEnd && (state.live || first === last)) set({ playing: false });
  else set({ frame: atEnd || state.frame < first ? first : state.frame + 1 });
}

function takePicture(picture: Picture): void {
  if (picture.id !== inFlight?.id) return;
  const { playing, live, scene, picturesPerSecond } = get();
  const now = performance.now();
  const interval = now - shownAt;
  const smoothed = picturesPerSecond ? 800 / picturesPerSecond + 0.2 * interval : interval;
  const moving = playing || live;
  shownAt = now;
  if (moving) {
    dueAt = Math.max(dueAt, inFlight.since - 8) + 1000 / scene.fps;
    dueAt = Math.min(dueAt, now + 1000 / scene.fps);
    playTimer = window.setTimeout(advance, dueAt - now);
  }
  const shown = { picture, cast: inFlight.cast };
  inFlight = undefined;
  const rate = moving && interval < 5000 ? 1000 / smoothed : 0;
  set({ shown, failure: undefined, busy: false, picturesPerSecond: rate });
}

function takeFailure(failure: Failure): void {
  if (failure.id !== undefined && failure.id === inFlight?.id) {
    inFlight = undefined;
    set({ failure, shown: undefined, busy: false, playing: false });
  } else if (!failure.id) {
    notify("error", failure.message);
  }
}

function takeVerdict(verdict: Verdict): void {
  if (awaitingVerdict && verdict.revision !== revision) return;
  awaitingVerdict = false;
  agreedText = sentText ?? agreedText;
  // The server redoes a view in flight by itself, and a live simulation is about to ask anyway.
  if (!inFlight && !(get().live && get().shown)) askedView = "";
  const usable = Object.entries(verdict.nodes).filter(([, node]) => node.usable);
  set({
    scene: verdict.scene,
    problems: verdict.problems,
    usable: new Set(usable.map(([name]) => name)),
    frame: clamp(get().frame, verdict.scene.frames),
  });
}

function takePlugins({ operators, types = {} }: Plugins): void {
  const catalogue: Catalogue = { operators, bases: new Map(Object.entries(types)) };
  const state = get();
  sentText = undefined;
  set(reading(state.text, { ...state, graph: { ...state.graph, catalogue } }));
}

/** Joins the server's draft, which another page may have edited, with what was done here since. */
function takeDraft(draft: string): void {
  adopt(merge(agreedText, get().text, draft)?.text ?? get().text);
  agreedText = followedText = draft;
}

function greet(hello: Hello): void {
  if (hello.protocol !== PROTOCOL) {
    notify("error", "This page and the server are of different versions: build the viewer again");
    return;
  }
  takePlugins(hello);
  if (!get().file) {
    const base = orEmpty(hello.draft === null ? hello.disk.text : hello.base.text);
    agreedText = orEmpty(hello.draft ?? base);
    set({ ...reading(agreedText), base, file: hello.file });
  } else if (hello.draft !== null) {
    takeDraft(orEmpty(hello.draft));
  }
  takeDisk(hello.disk);
  awaitingVerdict = false;
  set({ connection: "open", messageBytes: hello.limits.message_bytes });
}

function receive(message: Message): void {
  switch (message.type) {
    case "hello":
      greet(message);
      break;
    case "graph":
      takeVerdict(message);
      break;
    case "geometry":
      takePicture(message);
      break;
    case "failed":
      takeFailure(message);
      break;
    case "status":
      set({ statuses: new Map(Object.entries(message.nodes)), cachedFrames: message.cached });
      break;
    case "progress":
      if (get().run) set({ run: message });
      break;
    case "message":
      notify(message.level === "note" ? "info" : "warning", message.text);
      break;
    case "draft":
      takeDraft(message.text);
      break;
    case "disk":
      takeDisk(message);
      break;
    case "reload":
      if (message.operators) takePlugins({ ...message, operators: message.operators });
      askedView = "";
      notify("info", `Reloaded: ${message.reason}`);
      break;
  }
}
