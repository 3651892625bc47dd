import * as THREE from "three";
import type { Aim } from "./controls";
import { CHUNK_SIDE, type Chunk, type Client, ON_FOOT, REACH, SIGHT_RADIUS, type Soldier, WIDTH } from "./game";
import { COLUMN_SIDE, meshColumn } from "./mesher";
import { eyeOf } from "./rows";
import { Voxels } from "./voxels";

const ACROSS = WIDTH / COLUMN_SIDE;
const BUDGET_MS = 4; // of meshing in a frame

/** Keeps a mesh for each column of chunks. */
export class Terrain extends THREE.Group {
	readonly voxels = new Voxels();

	readonly #material = new THREE.MeshBasicMaterial({ vertexColors: true, map: grain() });
	readonly #columns = Array.from({ length: ACROSS * ACROSS }, (_, i) => ({
		mesh: new THREE.Mesh(undefined, this.#material),
		x: ((i % ACROSS) + 0.5) * COLUMN_SIDE,
		z: (Math.floor(i / ACROSS) + 0.5) * COLUMN_SIDE,
		stale: false,
		distance: 0,
	}));
	readonly #outline = new THREE.LineSegments(
		new THREE.EdgesGeometry(new THREE.BoxGeometry(1.01, 1.01, 1.01).translate(0.5, 0.5, 0.5)),
		new THREE.LineBasicMaterial({ color: 0x101010 }),
	);

	constructor() {
		super();
		this.add(this.#outline, ...this.#columns.map(({ mesh }) => mesh));
	}

	/** Follows the view. Call it after every update of the client. */
	update({ view: { map, chunks }, levelChanged }: Client, eye: THREE.Vector3): void {
		if (levelChanged) {
			this.voxels.clear();
			for (const { mesh } of this.#columns) replace(mesh, new THREE.BufferGeometry());
			for (const [, chunk] of chunks) this.#take(chunk);
		}
		for (const id of [...chunks.added, ...chunks.changed]) this.#take(chunks.get(id) as Chunk);

		for (const column of this.#columns) {
			column.distance = Math.hypot(column.x - eye.x, column.z - eye.z);
			column.mesh.visible = column.distance < SIGHT_RADIUS + CHUNK_SIDE;
		}
		const deadline = performance.now() + BUDGET_MS;
		for (const column of this.#columns.filter(({ stale }) => stale).sort((a, b) => a.distance - b.distance)) {
			// What is within reach never waits, so the player's own digging shows in the frame in which the view has it.
			if (performance.now() > deadline && column.distance > REACH + COLUMN_SIDE) break;
			replace(column.mesh, meshColumn(this.voxels, map.colours, column.x - COLUMN_SIDE / 2, column.z - COLUMN_SIDE / 2));
			column.stale = false;
		}
	}

	/** Marks the block that a soldier would dig. */
	outline(me: Soldier | undefined, aim: Aim): void {
		const hit = me?.health && me.seat === ON_FOOT ? this.voxels.cast(eyeOf(me), aim.ahead, REACH) : undefined;
		this.#outline.visible = hit !== undefined;
		if (hit) this.#outline.position.copy(hit.cell);
	}

	// A chunk hides faces and casts shadows in the columns beside it too.
	#take(chunk: Chunk): void {
		this.voxels.store(chunk);
		const { x, z } = chunk.center;
		for (const column of this.#columns) column.stale ||= Math.abs(column.x - x) < COLUMN_SIDE && Math.abs(column.z - z) < COLUMN_SIDE;
	}
}

function replace(mesh: THREE.Mesh, geometry: THREE.BufferGeometry): void {
	mesh.geometry.dispose();
	mesh.geometry = geometry;
}

// The speckle on every face.
function grain(): THREE.Texture {
	const texels = Uint8Array.from({ length: 8 * 8 * 4 }, (_, i) => 255 - 34 * THREE.MathUtils.seededRandom(i >> 2) ** 2);
	const texture = new THREE.DataTexture(texels, 8, 8);
	return Object.assign(texture, { generateMipmaps: true, minFilter: THREE.NearestMipmapLinearFilter, needsUpdate: true });
}
