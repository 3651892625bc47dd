// Turns voxels into triangles. All light is baked into the colours of their corners.

import { BufferGeometry, Color, Float32BufferAttribute, MathUtils, Vector3 } from "three";
import { AIR, CHUNK_SIDE, HEIGHT, SOIL, TURF } from "./game";
import { SUN } from "./sky";
import type { Voxels } from "./voxels";

/** The side of a column, which reaches from the bottom of the world to its top and is one draw call. */
export const COLUMN_SIDE = 2 * CHUNK_SIDE;

const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const face = (u: Vector3, v: Vector3) => ({ u, v, normal: u.clone().cross(v) });
const FACES = [face(Y, Z), face(Z, Y), face(Z, X), face(X, Z), face(X, Y), face(Y, X)];
// biome-ignore format: counterclockwise
const CORNERS = [[-1, -1], [1, -1], [1, 1], [-1, 1]] as const;

const [SKYLIGHT, SUNLIGHT] = [new Color(0.45, 0.52, 0.66), new Color(0.68, 0.56, 0.36)];
// The cells that can shade one. They lie within a chunk's side of it.
const TO_SUN = Array.from({ length: 11 }, (_, i) => new Vector3().addScaledVector(SUN, (i + 1) / SUN.y).round());

/** Returns the faces that lie open in the column whose least corner is at left, 0, back. */
export function meshColumn(voxels: Voxels, colours: Uint32Array, left: number, back: number): BufferGeometry {
	const [positions, tints, uvs, indices]: [number[], number[], number[], number[]] = [[], [], [], []];
	const [front, at, tint, light] = [new Vector3(), new Vector3(), new Color(), new Color()];

	function addFace(x: number, y: number, z: number, { u, v, normal }: (typeof FACES)[number]): void {
		const [block, first] = [voxels.at(x, y, z), positions.length / 3];
		const variation = 0.92 + 0.16 * MathUtils.seededRandom(x + 256 * (z + 256 * y));
		front.set(x, y, z).add(normal);
		const [a = 0, b = 0, c = 0, d = 0] = CORNERS.map(([du, dv]) => {
			// Four cells meet in front of a corner. Solid ones occlude it, and the others are in the sun or not.
			let [open, sunny] = [0, 0];
			for (let i = 0; i < 4; i++) {
				at.copy(front).addScaledVector(u, du * (i & 1));
				at.addScaledVector(v, dv * (i >> 1));
				if (voxels.solid(at.x, at.y, at.z)) continue;
				open++;
				if (!TO_SUN.some((step) => voxels.solid(at.x + step.x, at.y + step.y, at.z + step.z))) sunny++;
			}
			at.copy(front).addScalar(0.5).addScaledVector(normal, -0.5);
			at.addScaledVector(u, du / 2).addScaledVector(v, dv / 2);
			light.copy(SUNLIGHT).multiplyScalar((Math.max(normal.dot(SUN), 0) * sunny) / open);
			light.add(SKYLIGHT).multiplyScalar(variation * (open / 4) ** 1.2 * (0.9 + 0.1 * normal.y + 0.06 * normal.x));
			tint.setHex(colours[block === TURF && at.y === y ? SOIL : block] ?? 0).multiply(light);
			positions.push(at.x, at.y, at.z);
			tints.push(tint.r, tint.g, tint.b);
			uvs.push((du + 1) / 2, (dv + 1) / 2);
			return open;
		});
		// Cut the square along its lighter diagonal, or a dark corner would streak across it.
		for (const i of a + c >= b + d ? [0, 1, 2, 0, 2, 3] : [1, 2, 3, 1, 3, 0]) indices.push(first + i);
	}

	for (let y = 0; y < HEIGHT; y++) {
		for (let z = back; z < back + COLUMN_SIDE; z++) {
			for (let x = left; x < left + COLUMN_SIDE; x++) {
				if (!voxels.solid(x, y, z)) continue;
				for (const f of FACES) if (voxels.at(x + f.normal.x, y + f.normal.y, z + f.normal.z) === AIR) addFace(x, y, z, f);
			}
		}
	}
	return new BufferGeometry()
		.setAttribute("position", new Float32BufferAttribute(positions, 3))
		.setAttribute("color", new Float32BufferAttribute(tints, 3))
		.setAttribute("uv", new Float32BufferAttribute(uvs, 2))
		.setIndex(indices);
}
