// The art. Each shape faces -Z, and is measured in meters from the joint that it turns about.

import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { type Box, boxes } from "./boxes";
import { BLUE, type Team } from "./game";

const [SKIN, CLOTH, STEEL, BLACK, WOOD, YELLOW] = [0xe8b48a, 0x4a4f45, 0x6a7280, 0x2b2e35, 0x94623a, 0xf2c230];

/** Returns a box and its mirror image. */
function pair([colour, size, [x, y, z]]: Box): Box[] {
	return [x, -x].map((side) => [colour, size, [side, y, z]]);
}

function inColour(colour: number) {
	return {
		trunk: boxes(
			[colour, [0.56, 0.6, 0.32], [0, 1.08, 0]],
			[BLACK, [0.58, 0.08, 0.34], [0, 0.8, 0]],
			[CLOTH, [0.42, 0.42, 0.2], [0, 1.12, 0.25]],
			...pair([CLOTH, [0.16, 0.16, 0.06], [0.13, 0.96, -0.18]]),
		),
		head: boxes(
			[SKIN, [0.4, 0.38, 0.4], [0, 0.19, 0]],
			[colour, [0.48, 0.18, 0.48], [0, 0.38, 0]],
			[colour, [0.48, 0.04, 0.12], [0, 0.31, -0.29]],
			[CLOTH, [0.44, 0.2, 0.2], [0, 0.2, 0.13]],
			...pair([BLACK, [0.07, 0.08, 0.02], [0.09, 0.21, -0.2]]),
		),
		leg: boxes([CLOTH, [0.24, 0.62, 0.26], [0, -0.31, 0]], [BLACK, [0.25, 0.16, 0.34], [0, -0.7, -0.04]]),
		rifle: boxes(
			[STEEL, [0.07, 0.1, 0.4], [0.12, 0, -0.42]],
			[WOOD, [0.06, 0.12, 0.24], [0.12, -0.03, -0.1]],
			[WOOD, [0.08, 0.08, 0.24], [0.12, -0.005, -0.74]],
			[BLACK, [0.03, 0.03, 0.26], [0.12, 0.015, -0.97]],
			[BLACK, [0.012, 0.05, 0.02], [0.12, 0.05, -1.04]],
			[BLACK, [0.035, 0.02, 0.26], [0.12, 0.06, -0.44]],
			[BLACK, [0.05, 0.18, 0.09], [0.12, -0.13, -0.52]],
			[SKIN, [0.11, 0.11, 0.12], [0.15, -0.1, -0.32]],
			[SKIN, [0.12, 0.09, 0.12], [0.09, -0.07, -0.72]],
			[colour, [0.17, 0.16, 0.4], [0.28, -0.12, -0.1]],
			[colour, [0.13, 0.13, 0.56], [-0.01, -0.14, -0.4]],
			[colour, [0.32, 0.16, 0.22], [-0.2, -0.1, -0.08]],
		),
		turret: boxes(
			[STEEL, [0.24, 0.2, 0.6], [0, 0, -0.7]],
			[YELLOW, [0.2, 0.2, 0.26], [-0.22, -0.06, -0.72]],
			...pair([BLACK, [0.06, 0.06, 0.8], [0.06, 0.02, -1.4]]),
			...pair([colour, [0.3, 0.34, 0.05], [0.29, -0.1, -1]]),
			...pair([SKIN, [0.11, 0.13, 0.12], [0.14, -0.04, -0.36]]),
		),
		truck: boxes(
			[BLACK, [1.6, 0.3, 3.9], [0, 0.55, 0]],
			[colour, [1.8, 0.45, 3.7], [0, 0.88, 0]],
			[colour, [1.6, 0.3, 1.1], [0, 1.25, -1.3]],
			[0xf2f2f2, [0.4, 0.31, 1.11], [0, 1.25, -1.3]],
			[BLACK, [0.8, 0.4, 0.06], [0, 1, -1.87]],
			[STEEL, [2.1, 0.18, 0.2], [0, 0.62, -2]],
			[0xbfe6f5, [1.5, 0.4, 0.05], [0, 1.6, -0.8]],
			[colour, [1.8, 0.35, 0.1], [0, 1.27, 1.8]],
			[STEEL, [1.7, 0.1, 0.1], [0, 2, 0.35]],
			...pair([STEEL, [0.1, 0.9, 0.1], [0.8, 1.55, 0.35]]),
			...pair([colour, [0.1, 0.35, 2.5], [0.85, 1.27, 0.5]]),
			...pair([CLOTH, [0.45, 0.1, 1.2], [1.08, 1.1, -1.2]]),
			...pair([CLOTH, [0.45, 0.1, 1.2], [1.08, 1.1, 1.2]]),
			...pair([0xfff6c8, [0.26, 0.22, 0.06], [0.64, 1.05, -1.87]]),
			...pair([0xff5030, [0.2, 0.14, 0.06], [0.7, 0.95, 1.87]]),
		),
	};
}

const [red, blue] = [inColour(0xe5483b), inColour(0x3b86e8)];

/** Returns the shapes that have a team's colour. */
export const shapesOf = (team: Team) => (team === BLUE ? blue : red);

// Four planks, an eighth of a turn apart, make a wheel.
const planks = [0, 1, 2, 3].map((i) => boxes(...pair([BLACK, [0.4, 1, 0.42], [1.08, 0, 0]])).rotateX((i * Math.PI) / 4));
export const axle = mergeGeometries([...planks, boxes([0xb8bec8, [2.6, 0.36, 0.36], [0, 0, 0]])]);

export const grenade = boxes([0x4f6b35, [0.2, 0.24, 0.2], [0, 0, 0]], [YELLOW, [0.1, 0.08, 0.1], [0, 0.16, 0]]);

export const deck = boxes(
	[YELLOW, [2.98, 0.3, 2.98], [0, 0, 0]],
	[STEEL, [2.4, 0.32, 2.4], [0, 0, 0]],
	...[-1, 0, 1].flatMap((i) => pair([BLACK, [0.3, 0.31, 0.5], [1.35, 0, i]])),
	[0xb8bec8, [0.4, 9, 0.4], [0, -4.6, 0]],
);
