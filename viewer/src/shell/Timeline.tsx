import { ChevronLeft, ChevronRight, Pause, Play, SkipBack } from "lucide-react";
import type { PointerEvent as ReactPointerEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import { partsOf } from "../graph/forms";
import { member } from "../graph/json";
import { sortedPairs } from "../graph/params";
import { valuesOfNode } from "../graph/settings";
import { NumberField } from "../params/NumberField";
import { setFrames } from "../params/ScenePanel";
import { clamp, goTo, playRange, step, toggleLive, togglePlay } from "../session/controls";
import { get, set, useStore, type State } from "../session/store";
import { drag } from "./drag";
import { IconButton } from "./IconButton";
import { useShortcuts } from "./shortcuts";

type Span = [first: number, last: number];

function keyedFrames({ level, selection }: State): number[] {
  const params = selection.flatMap((name) =>
    valuesOfNode(name, level.nodes.get(name)?.json ?? null),
  );
  const keys = params.flatMap(([, value]) => sortedPairs(member(partsOf(value).value, "keys")));
  return [...new Set(keys.map(([frame]) => frame))];
}

/** Joins consecutive frames. */
function spansOf(frames: number[]): Span[] {
  const spans: Span[] = [];
  for (const frame of [...frames].sort((a, b) => a - b)) {
    const open = spans.at(-1);
    if (open && frame <= open[1] + 1) open[1] = frame;
    else spans.push([frame, frame]);
  }
  return spans;
}

/** Round frames, a dozen or so. */
function ticksOf([first, last]: Span): number[] {
  const rough = Math.max((last - first) / 14, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  // The very ends are left out: the range's tabs would cover them.
  const margin = gap > 1 ? rough / 4 : 0;
  const start = Math.ceil((first + margin) / gap) * gap;
  return Array.from(
    { length: Math.floor((last - margin - start) / gap) + 1 },
    (_, i) => start + i * gap,
  );
}

function Track() {
  const frames = useStore(useShallow((state) => state.scene.frames));
  const range = useStore(useShallow(playRange));
  const frame = useStore((state) => state.frame);
  const cached = useStore((state) => state.cachedFrames);
  const keys = useStore(useShallow(keyedFrames));
  const [first, last] = frames;
  const count = last - first + 1;
  const place = ([from, to]: Span) => ({
    left: `${(100 * (from - first)) / count}%`,
    width: `${(100 * (to - from + 1)) / count}%`,
  });

  const follow = (take: (frame: number) => void) => (start: ReactPointerEvent) => {
    const box = start.currentTarget.closest(".track")?.getBoundingClientRect();
    if (!box || start.button !== 0) return;
    const move = ({ clientX }: { clientX: number }) =>
      take(clamp(first + Math.floor(((clientX - box.left) / box.width) * count), frames));
    start.stopPropagation();
    drag(start, move);
    move(start);
  };
  const setRange = (from: number, to: number) =>
    set({ range: from === first && to === last ? undefined : [from, to] });

  return (
    <div
      className="track"
      role="slider"
      tabIndex={0}
      aria-label="Timeline"
      aria-valuemin={first}
      aria-valuemax={last}
      aria-valuenow={frame}
      onPointerDown={follow((at) => set({ frame: at, playing: false }))}
    >
      <div className="range" style={place(range)}>
        <i
          title="Drag to set the first frame that plays"
          onPointerDown={follow((at) => setRange(Math.min(at, range[1]), range[1]))}
        />
        <i
          title="Drag to set the last frame that plays"
          onPointerDown={follow((at) => setRange(range[0], Math.max(at, range[0])))}
        />
      </div>
      {ticksOf(frames).map((tick) => (
        <span key={tick} className="tick" style={place([tick, tick])}>
          {tick}
        </span>
      ))}
      {spansOf(cached).map((span) => (
        <div
          key={span[0]}
          className="cached"
          style={place(span)}
          title={`Cached: ${span.join(" to ")}`}
        />
      ))}
      {keys.map((key) => (
        <div key={key} className="key" style={place([key, key])} />
      ))}
      <div className="playhead" style={place([frame, frame])} />
    </div>
  );
}

export function Timeline() {
  const frame = useStore((state) => state.frame);
  const playing = useStore((state) => state.playing);
  const live = useStore((state) => state.live);
  const [first, last] = useStore(useShallow((state) => state.scene.frames));
  const rewind = () => goTo(playRange(get())[0]);
  const [back, forward] = [() => step(-1), () => step(1)];
  useShortcuts({
    space: togglePlay,
    l: toggleLive,
    arrowleft: back,
    arrowright: forward,
    home: rewind,
    end: () => goTo(playRange(get())[1]),
  });
  return (
    <section className={`timeline bar ${live ? "is-live" : ""}`} aria-label="Time">
      <IconButton icon={SkipBack} label="Go to the start" shortcut="Home" onClick={rewind} />
      <IconButton icon={ChevronLeft} label="Previous frame" shortcut="←" onClick={back} />
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? "Pause" : "Play"}
        shortcut="Space"
        className="play"
        onClick={togglePlay}
      />
      <IconButton icon={ChevronRight} label="Next frame" shortcut="→" onClick={forward} />
      <NumberField label="Frame" value={Math.max(frame, first)} whole onChange={goTo} />
      <Track />
      <NumberField label="First frame" value={first} whole onChange={(at) => setFrames(0, at)} />
      <NumberField label="Last frame" value={last} whole onChange={(at) => setFrames(1, at)} />
      <button
        className="live"
        aria-pressed={live}
        title="Let the simulation run on while you edit (L). Live frames are never cached."
        onClick={toggleLive}
      >
        Live
      </button>
    </section>
  );
}
