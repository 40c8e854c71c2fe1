import { Ray, type Vector2 } from "three";
import { circle, outline } from "../handles/Gizmo";
import { pick, type Hit } from "../viewport/picking";
import { hitAt, type Workpiece } from "./gestures";
import { useSettings, type Tool } from "./tools";

/** A ring around the hit, laid onto the skin where that curves away. */
function ringOnSkin({ lens }: Workpiece, { position, normal, value }: Hit, pixels: number): string {
  const radius = pixels * lens.pixelSizeAt(position);
  const core = position.clone().addScaledVector(normal, -1.5 * radius);
  const ring = circle(position, normal, radius, 32).map((point) => {
    const under = pick([{ value }], new Ray(point, core.clone().sub(point).normalize()));
    const rim = under?.isFront && under.distance < 1.5 * radius ? under.position : point;
    return rim.sub(position).setLength(radius).add(position);
  });
  return outline(lens, ring);
}

/** The inner ring shows the strength. */
export function Cursor({ work, tool, pixel }: { work: Workpiece; tool: Tool; pixel: Vector2 }) {
  const settings = useSettings();
  const radius = tool.options.includes("radius") ? settings.radius : 6;
  const inner = tool.options.includes("strength") ? 0.8 * settings.strength * radius : 3;
  const hit = hitAt(work, pixel);
  return (
    <svg className="handles cursor" role="img" aria-label="Brush cursor">
      {hit && tool.onSkin ? (
        <polyline points={ringOnSkin(work, hit, radius)} />
      ) : (
        <circle cx={pixel.x} cy={pixel.y} r={radius} />
      )}
      {hit ? (
        <polyline className="inner" points={ringOnSkin(work, hit, inner)} />
      ) : (
        <circle className="inner" cx={pixel.x} cy={pixel.y} r={inner} />
      )}
    </svg>
  );
}
