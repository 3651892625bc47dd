// The bounded queue of packets behind every connection.

import { type Arrival, MAX_PACKET } from "./conn.ts";

const LIMIT = 256;

/** Holds up to 256 packets, oldest first, and drops the oldest when it is full. */
export class PacketQueue {
	readonly #packets: Arrival[] = [];

	/** The number of packets waiting. */
	get length(): number {
		return this.#packets.length;
	}

	/** Adds a packet without copying it. It ignores one that is empty or longer than MAX_PACKET. */
	push(data: Uint8Array, at: number): void {
		if (data.length === 0 || data.length > MAX_PACKET) return;
		if (this.#packets.length === LIMIT) this.#packets.shift();
		this.#packets.push({ data, at });
	}

	/** Takes the oldest packet. */
	shift(): Arrival | undefined {
		return this.#packets.shift();
	}
}
