import { lineage, type Catalogue } from "../graph/operators";

const KNOWN = new Map(
  Object.entries({ mesh: "#5fa8e8", roots: "#7fcf7a", curves: "#f0a650", force: "#c48bf0" }),
);
const ANY = "#98a1ad";

/** A type takes its base's colour. One from a plugin gets a hue of its own. */
export function typeColour(catalogue: Catalogue, type: string | null | undefined): string {
  if (!type || type === "*" || type.includes("|")) return ANY;
  const root = lineage(catalogue, type).at(-1) ?? type;
  const hue = Array.from(root).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return KNOWN.get(root) ?? `hsl(${hue} 65% 66%)`;
}
