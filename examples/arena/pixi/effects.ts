import { Container, Graphics } from "pixi.js";
import { BLAST_RADIUS, type Client, type Fighter, type GameEvent, type Shot, type Table, type Vec2 } from "./game";
import { colourOf, FLAME, WHITE } from "./palette";

interface Effect {
	readonly shape: Graphics;
	readonly lifeMs: number;
	readonly grows: boolean;
}

/** Plays the match's events. Each effect fades out, and stops at once if its event is retracted. */
export class Effects extends Container {
	readonly #fighters: Table<Fighter>;
	readonly #playing = new Map<bigint, Effect & { readonly start: number }>();

	constructor(fighters: Table<Fighter>) {
		super();
		this.#fighters = fighters;
	}

	/** Call it after every update of the client. */
	update({ events, retracted }: Client, now: number): void {
		for (const { id } of retracted) this.#stop(id);
		for (const event of events) {
			const effect = this.#effectOf(event);
			if (!effect) continue;
			this.addChild(effect.shape).blendMode = "add";
			this.#playing.set(event.id, { ...effect, start: now });
		}
		for (const [id, { shape, start, lifeMs, grows }] of this.#playing) {
			const left = 1 - (now - start) / lifeMs;
			shape.alpha = left;
			if (grows) shape.scale = 1 - left ** 3;
			if (left <= 0) this.#stop(id);
		}
	}

	#stop(id: bigint): void {
		this.#playing.get(id)?.shape.destroy();
		this.#playing.delete(id);
	}

	#effectOf({ type, value }: GameEvent): Effect | undefined {
		switch (type) {
			case "Shot":
				return this.#tracer(value);
			case "Blast":
				return burst(value.at, BLAST_RADIUS, FLAME, 500);
			case "Killed":
				return burst(value.at, 70, colourOf(value.victim), 900);
			default:
				return undefined;
		}
	}

	// The places in a shot are those on the shooter's screen, so the tracer joins the fighters as this one has them.
	#tracer(shot: Shot): Effect {
		const shooter = this.#fighters.get(shot.shooter);
		const from = shooter?.pos ?? shot.from;
		const to = this.#fighters.get(shot.victim)?.pos ?? shot.to;
		const shape = new Graphics();
		for (const style of [
			{ color: shooter ? colourOf(shooter) : WHITE, width: 7, alpha: 0.5 },
			{ color: WHITE, width: 2 },
		]) {
			shape.moveTo(from.x, from.y).lineTo(to.x, to.y).stroke(style);
		}
		return { shape: shape.circle(to.x, to.y, 7).fill(WHITE), lifeMs: 250, grows: false };
	}
}

function burst(at: Vec2, radius: number, color: string, lifeMs: number): Effect {
	const shape = new Graphics({ position: at, angle: 360 * Math.random() });
	shape.circle(0, 0, radius).fill({ color, alpha: 0.3 }).stroke({ color, width: 3 });
	shape.star(0, 0, 12, 1.2 * radius, 0.2 * radius).fill({ color, alpha: 0.6 });
	return { shape, lifeMs, grows: true };
}
