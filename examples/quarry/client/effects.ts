// Tracers, debris, fire and smoke: all are cubes, in one draw call.

import { Color, InstancedMesh, Object3D, Vector3 } from "three";
import { boxes, painted } from "./boxes";
import { type GameEvent, type Map as Land, SOIL, STONE, type Vec3 } from "./game";
import type { Voxels } from "./voxels";

const MOST = 600;
const BULLET_SPEED = 120;

/** How some particles look and move. Life is in seconds. */
interface Kind {
	readonly size: number;
	readonly speed: number;
	readonly life: number;
	readonly gravity: number;
	/** Makes it a streak. */
	readonly length?: number;
	/** Multiplies its colour, so that it outshines its shading. */
	readonly glow?: number;
}

const CHIP: Kind = { size: 0.1, speed: 4, life: 0.4, gravity: 20 };
const CLOD: Kind = { size: 0.24, speed: 4, life: 0.7, gravity: 20 };
const RUBBLE: Kind = { size: 0.4, speed: 14, life: 1.4, gravity: 20 };
const FLAME: Kind = { size: 1.5, speed: 7, life: 0.45, gravity: -6, glow: 2.5 };
const SMOKE: Kind = { size: 1.2, speed: 2.5, life: 1.6, gravity: -2.5 };

export class Effects extends InstancedMesh {
	#particles: { kind: Kind; colour: Color; at: Vector3; vel: Vector3; left: number }[] = [];
	readonly #pose = new Object3D();

	constructor() {
		super(boxes([0xffffff, [1, 1, 1], [0, 0, 0]]), painted, MOST);
		this.frustumCulled = false;
		this.setColorAt(0, new Color());
	}

	/** Shows an event. A shot is drawn from the muzzle, if that is given, and else from under the shooter's eye. */
	play({ type, value }: GameEvent, { colours }: Land, muzzle?: Vector3): void {
		if (type === "Shot") {
			const at = muzzle ?? new Vector3(0, -0.3, 0).add(value.from);
			const path = new Vector3().subVectors(value.to, at);
			const life = path.length() / BULLET_SPEED;
			const kind = { size: 0.04, length: Math.min(path.length() / 2, 4), speed: BULLET_SPEED, life, gravity: 0, glow: 3 };
			this.#particles.push({ kind, colour: new Color(0xffdf85), at, vel: path.setLength(BULLET_SPEED), left: life });
			this.#burst(value.to, 5, CHIP, 0xffe9b0);
		} else if (type === "Dug") {
			this.#burst(new Vector3(0.5, 0.5, 0.5).add(value.at), 14, CLOD, colours[value.block]);
		} else if (type === "Blast") {
			for (const block of [SOIL, STONE]) this.#burst(value.at, 24, RUBBLE, colours[block]);
			for (const colour of [0xffb040, 0xff5a10]) this.#burst(value.at, 14, FLAME, colour);
			this.#burst(value.at, 14, SMOKE, 0x9a968f);
		}
	}

	/** Draws each particle, and then moves it. So even the briefest is seen once. */
	update(voxels: Voxels, dt: number): void {
		const pose = this.#pose;
		this.#particles = this.#particles.filter(({ left }) => left > 0).slice(-MOST);
		for (const [i, particle] of this.#particles.entries()) {
			const { kind, colour, at, vel, left } = particle;
			const size = kind.length ? kind.size : kind.size * Math.sqrt(left / kind.life);
			pose.scale.set(size, size, kind.length ?? size);
			pose.position.copy(at);
			pose.lookAt(at.addScaledVector(vel, dt));
			pose.translateZ((kind.length ?? 0) / 2).updateMatrix();
			this.setMatrixAt(i, pose.matrix);
			this.setColorAt(i, colour.clone().multiplyScalar(kind.glow ?? 1));
			vel.y -= kind.gravity * dt;
			if (kind.gravity > 0 && vel.y < 0 && voxels.solid(Math.floor(at.x), Math.floor(at.y), Math.floor(at.z))) vel.multiplyScalar(-0.3);
			particle.left -= dt;
		}
		this.count = this.#particles.length;
		for (const buffer of [this.instanceMatrix, this.instanceColor]) if (buffer) buffer.needsUpdate = true;
	}

	#burst(from: Vec3, count: number, kind: Kind, colour = 0): void {
		for (let i = 0; i < count; i++) {
			const vel = new Vector3().randomDirection().multiplyScalar(kind.speed * (0.4 + 0.6 * Math.random()));
			vel.y += kind.speed / 3;
			this.#particles.push({
				kind,
				colour: new Color(colour),
				at: new Vector3().copy(from).addScaledVector(vel, 0.06),
				vel,
				left: kind.life,
			});
		}
	}
}
