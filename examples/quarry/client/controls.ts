import { Euler, MathUtils, Vector3 } from "three";
import { BLUE, DRIVER, type Input, type Soldier, type World } from "./game";
import type { Controls, Page } from "./game/kit";

export const controls: Controls = {
	stick: "move",
	look: "look",
	buttons: [
		{ key: "Space", label: "jump" },
		{ key: "KeyF", label: "use" },
		{ key: "KeyE", label: "build" },
		{ key: "KeyG", label: "grenade" },
		{ key: "KeyQ", label: "dig" },
		{ key: "MouseLeft", label: "fire" },
		{ key: "Tab", label: "scores", keyOnly: true },
	],
};

const MAX_PITCH = 1.55;

/** Where the player looks: y is the yaw, and x the pitch. The page keeps this, since the view's angles are a tick late. */
export class Aim extends Euler {
	#steered = false;

	constructor() {
		super(-0.8, 0, 0, "YXZ"); // a spectator starts by looking down
	}

	get ahead(): Vector3 {
		return new Vector3(0, 0, -1).applyEuler(this);
	}

	turn(page: Page, { trucks }: World, me: Soldier | undefined, dt: number): void {
		const [{ x, y }, radiansInPixel] = [page.look(), page.touch ? 0.006 : 0.0022];
		this.x = MathUtils.clamp(this.x - y * radiansInPixel, -MAX_PITCH, MAX_PITCH);
		this.y -= x * radiansInPixel;
		if (me && (me.health === 0 || !this.#steered)) this.set(0, me.team === BLUE ? Math.PI / 2 : -Math.PI / 2, 0); // at the enemy's base
		this.#steered = me !== undefined;
		const truck = me?.seat === DRIVER ? trucks.get(me.truck) : undefined;
		if (truck) this.y += Math.sin(truck.heading - this.y) * Math.min(Math.abs(truck.speed) * dt * 0.4, 1);
	}
}

/** Returns what the player asks of a soldier in this frame. The tick is the one on the screen. */
export function readInput(page: Page, aim: Aim, tick: number): Input {
	const [{ x, y }, fire] = [page.tilt(), page.down("MouseLeft")];
	return {
		forward: -y,
		right: x,
		yaw: MathUtils.euclideanModulo(aim.y, 2 * Math.PI),
		pitch: aim.x,
		fire,
		lag: fire ? Math.ceil(tick) - tick : 0,
		jump: page.pressed("Space"),
		dig: page.pressed("KeyQ", "MouseRight"),
		build: page.pressed("KeyE", "MouseMiddle"),
		throw: page.pressed("KeyG"),
		use: page.pressed("KeyF"),
	};
}
