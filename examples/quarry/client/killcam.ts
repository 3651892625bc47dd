import { type Client, type GameEvent, type Soldier, TICK_RATE, type World } from "./game";
import { owned } from "./rows";

const REPLAY_TICKS = 2.5 * TICK_RATE;

/** How much of the past the client has to keep: a replay, and time for the news of the death to arrive. */
export const HISTORY_MS = (REPLAY_TICKS / TICK_RATE + 1) * 1000;

type Death = GameEvent & { type: "Killed" };

/** One frame of a kill-cam. */
export interface Replay {
	readonly death: Death;
	readonly world: World;
	readonly events: readonly GameEvent[];
	readonly victim: Soldier;
	/** Undefined if it was out of sight, or dead, or is the victim. */
	readonly killer: Soldier | undefined;
}

/** Plays the last seconds of the player's life again, while the match goes on. */
export class KillCam {
	#recent: GameEvent[] = []; // viewAt has only the state
	#death: Death | undefined;
	#tick = 0;

	/** Returns what to draw in the place of the view, if anything. */
	update(client: Client, dt: number): Replay | undefined {
		const from = this.#tick;
		this.#tick += dt * TICK_RATE;
		this.#recent = [...this.#recent, ...client.events].filter(({ tick }) => tick > client.tick - 2 * REPLAY_TICKS);
		for (const event of client.events) {
			if (event.type === "Killed" && event.value.victim === client.player) [this.#death, this.#tick] = [event, event.tick - REPLAY_TICKS];
		}
		const death = this.#death;
		if (!death || this.#tick >= death.tick + TICK_RATE / 3) return undefined;

		const world = client.viewAt(Math.min(this.#tick, death.tick - 1)); // in the tick of its death a soldier is back at its base
		const victim = world && owned(world.soldiers, client.player);
		if (!world || !victim?.health) return undefined;
		const killer = owned(world.soldiers, death.cause);
		const events = this.#recent.filter(({ tick }) => tick > from && tick <= this.#tick);
		return { death, world, events, victim, killer: killer?.health && killer !== victim ? killer : undefined };
	}
}
