// How the steps of a dial report that they failed. A Refusal is final, and any other error is worth another dial.

import type { Failure } from "./conn.ts";

/** An error after which dialling again is pointless. Its message is fit to show to a player. */
export class Refusal extends Error {
	override readonly name = "Refusal";
}

/** Starts the message of a Refusal that came from something other than a game server, such as a proxy whose server is restarting. */
export const NO_SERVER = "no game server there: ";

/** The failure of a connection that either end closed in order. */
export const CLOSED: Failure = Object.freeze({ kind: "closed", text: "transport: closed" });

/** Returns the failure of a connection that is worth dialling again. */
export function lost(text: string): Failure {
	return { kind: "lost", text };
}

/** Returns the message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
	return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Returns the failure that a thrown value stands for. */
export function failureOf(thrown: unknown): Failure {
	return { kind: thrown instanceof Refusal ? "refused" : "lost", text: messageOf(thrown) };
}
