// Keeps the server in step with the store. There is at most one edit and one view in flight, and
// each is the latest, so neither side builds up a backlog however slow the other is.
import { joined } from "../graph/draft";
import { brushedCast, viewOf } from "./cast";
import { connect, nextId, send } from "./connection";
import { clamp, playRange } from "./controls";
import { leaveReplacedNode, orEmpty, reading, takeDisk } from "./document";
import { recall, remember } from "./memory";
import { takePresets, takeTexts } from "./presets";
import { PROTOCOL } from "./protocol";
import type { Failure, Hello, Message, Picture, Plugins, SharedDraft, Verdict } from "./protocol";
import { get, NO_RUN, notify, set, useStore, type Cast } from "./store";

/** During a drag a view gets this long to finish, or nothing would be seen until the drag ended. */
const PATIENCE_MILLISECONDS = 400;

let revision = 0;
/** The last draft sent on this connection. Cleared to have the server judge it again. */
let sent: SharedDraft | undefined;
/** The text of the last edit, which may have arrived even if the connection dropped. */
let offeredText = "";
/** Another page's text. Sending it back could undo what that page has done since. */
let followedText: string | undefined;
let awaitingReceipt = false;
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
  addEventListener("pagehide", () => {
    const { file, text, base, conflicts, past, future, keptText, restored } = get();
    if (file) remember({ text, base, conflicts, past, future, keptText, offeredText, restored });
  });
  connect(receive, (isLost) => {
    inFlight = undefined;
    askedView = "";
    set({
      busy: false,
      ...(isLost ? { connection: "lost", run: NO_RUN } : { connection: "dropped" }),
    });
  });
}

function isSent({ text, base, conflicts }: SharedDraft): boolean {
  return text === sent?.text && base === sent.base && conflicts === sent.conflicts;
}

/** Edits wait only for the journal, never for an operator. A drag also leaves time for pictures. */
function sync(): void {
  const state = get();
  clearTimeout(syncTimer);
  if (state.connection !== "open" || awaitingReceipt) return;
  if (state.dragging && awaitingVerdict) return;
  const patience = inFlight ? inFlight.since + PATIENCE_MILLISECONDS - performance.now() : 0;
  if (state.dragging && patience > 0) syncTimer = window.setTimeout(sync, patience);
  else if (!isSent(state)) sendEdit();
  else if (!awaitingVerdict) askForView();
}

/** Hands the server the draft, if it does not have it yet. */
export function sendEdit(): void {
  const { text, base, conflicts } = get();
  const draft = { text, base, conflicts };
  if (isSent(draft)) return;
  send({
    type: "edit",
    revision: ++revision,
    ...draft,
    text: text === followedText ? undefined : text,
  });
  [sent, offeredText, followedText] = [draft, text, undefined];
  awaitingReceipt = awaitingVerdict = true;
}

function takeReceipt(receipt: { revision: number; error?: string }): void {
  if (receipt.revision !== revision) return;
  awaitingReceipt = false;
  set({ keptText: followedText ?? offeredText, journalFailure: receipt.error });
}

function askForView(): void {
  const state = get();
  const cast = brushedCast(state);
  const view = viewOf(state, cast);
  const key = JSON.stringify([view, cast, state.playing, !state.live && state.stroking?.part]);
  if (key === askedView) return;
  askedView = key;
  clearTimeout(playTimer);
  if (view.outputs.length === 0) {
    inFlight = undefined;
    set({ shown: undefined, failure: undefined, busy: false, cachedFrames: [] });
    return;
  }
  inFlight = { id: nextId(), cast, since: performance.now() };
  send({ type: "view", id: inFlight.id, ...view, hand: state.hand });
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
    notify("warning", failure.message);
  }
}

function takeVerdict(verdict: Verdict): void {
  takeTexts(verdict);
  if (awaitingVerdict && verdict.revision !== revision) return;
  awaitingVerdict = false;
  // The server redoes a view in flight by itself, and a live simulation is about to ask anyway.
  if (!inFlight && !(get().live && get().shown)) askedView = "";
  const usable = Object.entries(verdict.nodes).filter(([, node]) => node.usable);
  set({
    judgedText: offeredText,
    scene: verdict.scene,
    refusals: verdict.problems,
    missing: verdict.missing,
    usable: new Set(usable.map(([name]) => name)),
    frame: clamp(get().frame, verdict.scene.frames),
  });
  takePresets(verdict);
}

function takePlugins({ operators, types = {} }: Plugins): void {
  const state = get();
  const catalogue = { ...state.graph.catalogue, operators, bases: new Map(Object.entries(types)) };
  sent = undefined;
  set(reading(state, { ...state, graph: { ...state.graph, catalogue } }));
}

/** Joins the server's draft, which another page may have edited, with what was done here since. */
function takeDraft({ text, base, conflicts = [] }: SharedDraft): void {
  leaveReplacedNode(get().keptText, text);
  const state = get();
  const draft = joined(state, state.keptText, text);
  followedText = text;
  if (draft) set({ ...reading({ ...draft, base, conflicts }), keptText: text });
}

/** The draft that an earlier connection left is this page's own, unless another has edited it. */
function rejoin(draft: SharedDraft): void {
  if (draft.text === offeredText) set({ keptText: offeredText });
  else if (draft.text !== get().keptText) takeDraft(draft);
}

/** After a reload the page carries on as after a dropped connection. */
function begin(hello: Hello, draft: Required<SharedDraft>): void {
  const { text } = draft;
  const fresh = { ...draft, past: [], future: [], keptText: text, offeredText: text };
  const memory = recall() ?? { ...fresh, restored: true };
  const restored = hello.restored && memory.restored;
  offeredText = memory.offeredText;
  followedText = memory.text === hello.draft ? memory.text : undefined;
  set({ ...reading(memory), file: hello.file, keptText: memory.keptText, restored });
}

function greet(hello: Hello): void {
  if (hello.protocol !== PROTOCOL) {
    notify("error", "This page and the server are of different versions: build the viewer again");
    return;
  }
  takePlugins(hello);
  const { overrides, folders, conflicts = [], run = NO_RUN } = hello;
  const base = orEmpty(hello.base.text);
  const draft = { text: orEmpty(hello.draft ?? base), base, conflicts };
  if (!get().file) begin(hello, draft);
  if (hello.draft !== null) rejoin(draft);
  takeDisk(hello.disk);
  awaitingReceipt = awaitingVerdict = false;
  const messageBytes = hello.limits.message_bytes;
  set({ connection: "open", overrides, folders, run, messageBytes, reloads: get().reloads + 1 });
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
    case "kept":
      takeReceipt(message);
      break;
    case "run_state":
      set({ run: message });
      break;
    case "message":
      notify(message.level === "note" ? "info" : "warning", message.text);
      break;
    case "draft":
      takeDraft(message);
      break;
    case "disk":
      // What the file names decides what a page may use.
      sent = undefined;
      takeDisk(message);
      break;
    case "reload":
      if (message.operators) takePlugins({ ...message, operators: message.operators });
      [sent, askedView] = [undefined, ""];
      set({ reloads: get().reloads + 1 });
      if (!message.quiet) notify("info", `Reloaded: ${message.reason}`);
      break;
  }
}
