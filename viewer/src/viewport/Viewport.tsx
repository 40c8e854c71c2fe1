import { useEffect, useMemo, useRef, useState } from "react";
import { Quaternion } from "three";
import { useShallow } from "zustand/react/shallow";
import { Brushes } from "../brushes/Brushes";
import { Handles } from "../handles/Handles";
import { reason, set, useStore, type State } from "../session/store";
import { useShortcuts } from "../shell/shortcuts";
import { Axes, Legends, Obstacle, Readout } from "./Hud";
import type { Lens } from "./lens";
import { planOf, samePlan, type Plan } from "./plan";
import { Stage } from "./stage";
import { ViewportBar } from "./ViewportBar";

/** The points of one value that are drawn by default where there is no graphics card. */
const SOFTWARE_POINTS = 120_000;

/** An edit's picture is asked for only once the server has judged the edit. */
function awaitsPicture({ busy, stroking, connection, text, judgedText }: State): boolean {
  return busy || stroking !== undefined || (connection === "open" && text !== judgedText);
}

export function Viewport() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage>();
  const [fault, setFault] = useState<string>();
  const [turn, setTurn] = useState(() => new Quaternion());
  const [lens, setLens] = useState<Lens>();
  const [drawn, setDrawn] = useState<Plan>();
  const inputs = useStore(
    useShallow(({ shown, whole, layers, colourBy, scene, viewed, overrides }) => ({
      shown,
      graph: whole,
      layers,
      colourBy,
      scene,
      viewed,
      overrides,
    })),
  );
  const busy = useStore(awaitsPicture);
  const plan = useSteady(useMemo(() => planOf(inputs), [inputs]));
  const [zUp, grid] = [inputs.scene.up === "z", inputs.layers.has("grid")];

  useEffect(() => {
    if (!canvas.current) return;
    try {
      const made = new Stage(canvas.current, {
        onTurn: setTurn,
        onLens: setLens,
        onDrawn: setDrawn,
      });
      const observer = new ResizeObserver(made.redraw);
      observer.observe(canvas.current);
      if (made.isSoftware) set({ pointBudget: SOFTWARE_POINTS });
      setStage(made);
      return () => {
        observer.disconnect();
        made.dispose();
      };
    } catch (error) {
      setFault(`The viewport needs WebGL 2. ${reason(error)}`);
      return undefined;
    }
  }, []);
  useEffect(() => stage?.show({ plan, zUp, grid }), [stage, plan, zUp, grid]);

  const frameAll = () => stage?.frameAll();
  useShortcuts({ f: frameAll });

  return (
    <section
      className="viewport"
      aria-label="Viewport"
      aria-busy={busy || (!fault && drawn !== plan)}
    >
      <ViewportBar onFrameAll={frameAll} />
      <div className="stage">
        <canvas ref={canvas} />
        {lens && canvas.current && (
          <>
            <Handles canvas={canvas.current} lens={lens} items={plan.items} />
            <Brushes canvas={canvas.current} lens={lens} items={plan.items} />
          </>
        )}
        <Readout remarks={plan.remarks} />
        <Legends legends={plan.legends} />
        <Axes turn={turn} />
        <Obstacle fault={fault} />
      </div>
    </section>
  );
}

/** The earlier plan for as long as the new one would draw the same, as after moving a node. */
function useSteady(plan: Plan): Plan {
  const [steady, setSteady] = useState(plan);
  if (plan !== steady && !samePlan(plan, steady)) setSteady(plan);
  return steady;
}
