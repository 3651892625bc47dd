import type { Vector3 } from "three";
import { AIR, type Block, CHUNK_SIDE, type Chunk, HEIGHT, WIDTH } from "./game";

/** Stands for what has not arrived, or is outside the world. It is not drawn, and hides the faces next to it. */
export const UNKNOWN = 255;

/** Every block that the page has been sent on this map. Those that leave the sight stay, so a kill-cam has its terrain. */
export class Voxels {
	readonly #blocks = new Uint8Array(WIDTH * WIDTH * HEIGHT).fill(UNKNOWN);

	clear(): void {
		this.#blocks.fill(UNKNOWN);
	}

	store({ center, blocks }: Chunk): void {
		const n = CHUNK_SIDE;
		const corner = index(center.x - n / 2, center.y - n / 2, center.z - n / 2);
		for (let row = 0; row < n * n; row++)
			this.#blocks.set(blocks.subarray(row * n, row * n + n), corner + index(0, Math.floor(row / n), row % n));
	}

	at(x: number, y: number, z: number): Block {
		if (x < 0 || x >= WIDTH || z < 0 || z >= WIDTH || y < 0) return UNKNOWN;
		return y < HEIGHT ? (this.#blocks[index(x, y, z)] ?? UNKNOWN) : AIR;
	}

	solid(x: number, y: number, z: number): boolean {
		const block = this.at(x, y, z);
		return block !== AIR && block !== UNKNOWN;
	}

	/** Returns the first block along a direction, to within a centimeter. */
	cast(from: Vector3, way: Vector3, reach: number): { cell: Vector3; distance: number } | undefined {
		for (let cell = from.clone(), distance = 0; distance < reach; distance += 0.01) {
			const { x, y, z } = cell.copy(from).addScaledVector(way, distance).floor();
			if (this.solid(x, y, z)) return { cell, distance };
		}
		return undefined;
	}
}

function index(x: number, y: number, z: number): number {
	return x + WIDTH * (z + WIDTH * y);
}
