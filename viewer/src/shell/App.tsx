import { ReactFlowProvider } from "@xyflow/react";
import { NodeEditor } from "../nodes/NodeEditor";
import { Inspector } from "../params/Inspector";
import { clamp } from "../session/controls";
import { useStore } from "../session/store";
import { Viewport } from "../viewport/Viewport";
import { Confirm, Notices } from "./Dialogs";
import { drag } from "./drag";
import { Header } from "./Header";
import { PresetDialogs } from "./PresetDialogs";
import { Timeline } from "./Timeline";

/** Sets the size of the pane that lies between it and the window's right or bottom edge. */
function Splitter({ side }: { side: "right" | "bottom" }) {
  const resize = ({ clientX, clientY }: PointerEvent) => {
    const size =
      side === "right"
        ? `${clamp(innerWidth - clientX, [280, innerWidth * 0.6])}px`
        : `${clamp(100 - (100 * clientY) / innerHeight, [8, 80])}vh`;
    document.documentElement.style.setProperty(`--${side}-pane`, size);
  };
  return <div className={`splitter ${side}`} onPointerDown={(event) => drag(event, resize)} />;
}

export function App() {
  const loaded = useStore((state) => state.file !== "");
  const inside = useStore((state) => state.inside);
  return (
    <main>
      <Header />
      <Viewport />
      <Timeline />
      <Splitter side="bottom" />
      <ReactFlowProvider key={inside}>{loaded && <NodeEditor />}</ReactFlowProvider>
      <Splitter side="right" />
      <Inspector />
      <Notices />
      <PresetDialogs />
      <Confirm />
    </main>
  );
}
