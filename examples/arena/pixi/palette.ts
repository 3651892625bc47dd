import type { Badge } from "./game";

export const DARK = "#070a12";
export const WHITE = "#f4f7ff";
export const FLAME = "#ffb347";
export const GREEN = "#7be495";
export const RED = "#ff5d5d";
export const GRID = "#182138";
export const WALL = "#2b3860";
export const WALL_EDGE = "#4a5f9e";

/** Returns a player's colour. Steps of the golden angle keep any number of hues apart. */
export function colourOf({ colour }: Badge): string {
	return `hsl(${Math.round(350 + 137.5 * colour) % 360}, 90%, 68%)`;
}
