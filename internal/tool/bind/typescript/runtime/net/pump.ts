// What the transports share: two bounded queues between a client and a socket. It follows Go's internal/net/pump.

import type { Arrival, Conn, Failure } from "./conn.ts";
import { CLOSED, lost } from "./failure.ts";
import { PacketQueue } from "./queue.ts";

/** The most packets that an Outlet is given at once. */
export const MAX_BATCH = 16;

const BUFFER_POLL_MS = 5;
// How long an unreliable packet waits for a full buffer.
const STALE_MS = 250;
const WATCH_STEP_MS = 1000;

/** The sending half of an open socket. */
export interface Outlet {
	/** Packets stay in the queue, where the oldest can be dropped, while the socket holds more bytes than this. */
	readonly limit: number;
	/** Returns the number of bytes that the socket has not sent yet. */
	buffered(): number;
	/** Hands over packets. It neither blocks nor throws. */
	write(packets: readonly Uint8Array[]): void;
}

/**
 * A Conn to the client. The socket's side calls start once it can send; heard, deliver and wake for each message; and fail
 * when the socket breaks. It releases the socket in the callback that it gives to onEnd.
 */
export class Pump implements Conn {
	readonly name: string;
	readonly reliable: boolean;
	readonly maxPacket: number;
	onWake: (() => void) | undefined;

	readonly #incoming = new PacketQueue();
	readonly #outgoing = new PacketQueue();
	readonly #ended = new AbortController();
	#failure: Failure | undefined;
	#closedHere = false;
	#heard = false;
	#outlet: Outlet | undefined;
	#poll: ReturnType<typeof setTimeout> | undefined; // set while packets wait for room in the socket's buffer

	constructor(info: Pick<Conn, "name" | "reliable" | "maxPacket">) {
		this.name = info.name;
		this.reliable = info.reliable;
		this.maxPacket = info.maxPacket;
	}

	get failure(): Failure | undefined {
		return this.#failure;
	}

	/** Aborts when the connection fails or is closed. */
	get signal(): AbortSignal {
		return this.#ended.signal;
	}

	/** Whether close ended the connection, so that its last packets are owed time to leave. */
	get closedHere(): boolean {
		return this.#closedHere;
	}

	send(packet: Uint8Array): void {
		// The slice method of Node's Buffer would not copy.
		if (!this.#failure) this.#outgoing.push(new Uint8Array(packet), performance.now());
	}

	flush(): void {
		if (!this.#failure) this.#drain();
	}

	receive(): Arrival | undefined {
		return this.#incoming.shift();
	}

	close(): void {
		if (this.#failure) return;
		this.#closedHere = true;
		this.#drain();
		this.#end(CLOSED);
	}

	/** Sends packets through outlet from now on, beginning with those that are queued. */
	start(outlet: Outlet): void {
		this.#outlet = outlet;
		this.flush();
	}

	/** Queues a packet that has just arrived, without copying it. */
	deliver(packet: Uint8Array): void {
		if (!this.#failure) this.#incoming.push(packet, performance.now());
	}

	/** Calls onWake, which may call any method of Conn. So it is the last thing that an event handler does. */
	wake(): void {
		this.onWake?.();
	}

	/** Ends the connection and wakes the client, unless it has ended already. */
	fail(failure: Failure): void {
		if (this.#failure) return;
		this.#end(failure);
		this.wake();
	}

	/** Calls release when the connection ends. Call it before then. */
	onEnd(release: () => void): void {
		this.signal.addEventListener("abort", release);
	}

	/** Tells watch that the server is alive. */
	heard(): void {
		this.#heard = true;
	}

	/** Fails the connection when limitMs pass without a call of heard. It counts its own wake-ups, so a suspended page blames nobody. */
	watch(limitMs: number): void {
		let quietMs = 0;
		const timer = setInterval(() => {
			quietMs = this.#heard ? 0 : quietMs + WATCH_STEP_MS;
			this.#heard = false;
			if (quietMs >= limitMs) this.fail(lost("transport: the other end has gone silent"));
		}, WATCH_STEP_MS);
		this.onEnd(() => clearInterval(timer));
	}

	#end(failure: Failure): void {
		this.#failure = failure;
		clearTimeout(this.#poll);
		this.#ended.abort();
	}

	#drain(): void {
		const outlet = this.#outlet;
		const waited = this.#poll !== undefined;
		const oldest = waited && !this.reliable ? performance.now() - STALE_MS : Number.NEGATIVE_INFINITY;
		clearTimeout(this.#poll);
		this.#poll = undefined;
		while (outlet && this.#outgoing.length > 0) {
			if (!this.#closedHere && outlet.buffered() > outlet.limit) {
				this.#poll = setTimeout(() => this.#drain(), BUFFER_POLL_MS);
				return;
			}
			const batch = this.#takeBatch(outlet.limit, oldest);
			if (batch.length > 0) outlet.write(batch);
		}
	}

	// Takes packets until they have limit bytes, and drops those that were sent before oldest.
	#takeBatch(limit: number, oldest: number): Uint8Array[] {
		const batch: Uint8Array[] = [];
		let size = 0;
		while (batch.length < MAX_BATCH && size < limit) {
			const packet = this.#outgoing.shift();
			if (!packet) break;
			if (packet.at < oldest) continue;
			batch.push(packet.data);
			size += packet.data.length;
		}
		return batch;
	}
}
