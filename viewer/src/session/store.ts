// All the state of the page. The graph's text is the truth; `graph` is only a reading of it.
import { create } from "zustand";
import type { Draft } from "../graph/draft";
import { EMPTY_GRAPH } from "../graph/edits";
import { readGraph, type Graph, type GraphNode, type Point } from "../graph/model";
import type { Param, Preset } from "../graph/operators";
import type { Scene } from "../graph/params";
import type { Expansion } from "../graph/presets";
import type { DiskText, Failure, Hand, NodeStatus, Picture, Problem, RunState } from "./protocol";

export const OVERLAYS = ["particles", "strain", "velocities", "contacts", "bonds"] as const;
export type Overlay = (typeof OVERLAYS)[number];
export type Layer = Overlay | "skin" | "colliders" | "grid" | "handles" | "guides";

export interface Notice {
  level: "info" | "warning" | "error";
  text: string;
}

export interface Confirmation {
  title: string;
  detail: string;
  action: string;
  proceed: () => void;
}

/** The outputs in the viewport, by the part they play. */
export interface Cast {
  subjects: string[];
  force: string | undefined;
  colliders: { mesh: string; moves: Move[] }[];
  solvers: Solver[];
  brushed?: Brushed;
}

/** The `sculpt` or `paint` that the brushes work on. A `paint` has the name and kind of its map. */
export interface Brushed {
  node: string;
  map?: string;
  kind?: string;
}

export interface Solver {
  hair: string;
  contacts?: string;
  bonds?: string;
  /** Between it and the viewport, the last first. */
  moves: Move[];
}

/** A `transform`, or a `fit` with the outputs before and after it. */
export interface Move {
  node: string;
  measured?: [before: string, after: string];
}

/** Nodes that are to be collapsed, or a parameter that is to be promoted. */
export type Question = { nodes: string[]; at: Point } | { node: GraphNode; param: Param };

export interface State extends Draft, Expansion {
  connection: "connecting" | "open" | "dropped" | "lost";
  file: string;
  messageBytes: number;
  overrides: string[];
  /** That the file browser may list, the graph's first. */
  folders: string[];

  /** The file's own nodes, which edits work on. */
  graph: Graph;
  /** The instance that has been entered, and the nodes that the editor shows. */
  inside: string | undefined;
  level: Graph;
  /** The presets that the Add menu lists. */
  offered: Preset[];
  disk: DiskText;
  /** The draft was left by an earlier server, and the user has yet to say what becomes of it. */
  restored: boolean;
  /** The latest text that the server has journalled. */
  keptText: string;
  journalFailure: string | undefined;
  saveFailure: { text: string; why: string } | undefined;
  /** Counts the changes of input files and plugins. */
  reloads: number;

  /** What the server made of the latest text that it has answered. */
  judgedText: string;
  scene: Scene;
  refusals: Problem[];
  missing: string[];
  usable: ReadonlySet<string>;
  statuses: ReadonlyMap<string, NodeStatus>;
  cachedFrames: number[];

  selection: string[];
  /** The node that was last renamed keeps its panel, and so the focus. */
  renamed: { name: string; panel: string } | undefined;
  /** The ids of the selected wires. */
  wires: string[];
  viewed: string | undefined;
  pinned: boolean;
  frame: number;
  /** The part of the scene's frames that plays. */
  range: [number, number] | undefined;
  playing: boolean;
  live: boolean;
  /** A drag is under way, whose edits make one step of the history. */
  dragging: boolean;
  /** The position that a click on a mesh is to fill. */
  picking: { node: string; param: string } | undefined;
  /** While a stroke goes on: its latest part, the hair's share, and whether that is left out. */
  stroking: { part: number; density: number; alone: boolean } | undefined;
  hand: Hand | undefined;

  density: number | "auto";
  /** The points of one value that "auto" allows. */
  pointBudget: number;
  colourBy: string;
  layers: ReadonlySet<Layer>;
  shown: { picture: Picture; cast: Cast } | undefined;
  failure: Failure | undefined;
  busy: boolean;
  picturesPerSecond: number;

  run: RunState;
  notices: Notice[];
  confirmation: Confirmation | undefined;
  question: Question | undefined;
}

export const NO_RUN: RunState = { type: "run_state", state: "none" };

const NO_NODES = readGraph(EMPTY_GRAPH, { operators: [], bases: new Map() });

export const useStore = create<State>(() => ({
  connection: "connecting",
  file: "",
  messageBytes: Infinity,
  text: EMPTY_GRAPH,
  graph: NO_NODES,
  whole: NO_NODES,
  levels: new Map(),
  inside: undefined,
  level: NO_NODES,
  offered: [],
  judgedText: "",
  disk: { text: EMPTY_GRAPH, stamp: "" },
  base: EMPTY_GRAPH,
  conflicts: [],
  restored: false,
  keptText: EMPTY_GRAPH,
  journalFailure: undefined,
  saveFailure: undefined,
  reloads: 0,
  overrides: [],
  folders: [],
  past: [],
  future: [],
  scene: { fps: 24, frames: [1, 1], units: "cm", up: "y" },
  refusals: [],
  missing: [],
  usable: new Set(),
  statuses: new Map(),
  cachedFrames: [],
  selection: [],
  renamed: undefined,
  wires: [],
  viewed: undefined,
  pinned: false,
  frame: -Infinity,
  range: undefined,
  playing: false,
  live: false,
  dragging: false,
  picking: undefined,
  stroking: undefined,
  hand: undefined,
  density: "auto",
  pointBudget: 2_000_000,
  colourBy: "",
  layers: new Set(["skin", "colliders", "grid", "handles", "guides"]),
  shown: undefined,
  failure: undefined,
  busy: false,
  picturesPerSecond: 0,
  run: NO_RUN,
  notices: [],
  confirmation: undefined,
  question: undefined,
}));

export const { getState: get, setState: set } = useStore;

const MOST_NOTICES = 4;
const NOTICE_MILLISECONDS = { info: 4000, warning: 12_000, error: undefined };

export function dismiss(notice: Notice): void {
  set(({ notices }) => ({ notices: notices.filter((each) => each !== notice) }));
}

export function notify(level: Notice["level"], text: string): void {
  const notice = { level, text };
  const others = get().notices.filter((each) => each.text !== text);
  set({ notices: [...others, notice].slice(-MOST_NOTICES) });
  if (NOTICE_MILLISECONDS[level]) setTimeout(dismiss, NOTICE_MILLISECONDS[level], notice);
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
