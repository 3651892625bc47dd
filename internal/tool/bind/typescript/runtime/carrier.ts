import { type Ending, ending, type Link, link, Section } from "./abi.gen.ts";
import type { Reader, Writer } from "./buffers.ts";
import type { Conn, Failure } from "./net/conn.ts";
import { float64 } from "./scalars.ts";

/** Opens connections, all to one room. */
export interface Dialer {
	readonly room: string;
	/** The page of the node that last had the room. */
	readonly node?: URL | undefined;
	dial(hello: Uint8Array): Conn;
}

interface Carried {
	readonly conn: Conn;
	/** What the library was last told of it. */
	told?: Link;
	failed?: boolean;
}

const codes = { closed: "closed", refused: "refused", lost: "connection" } as const;

/** Carries a client's packets: it does what the library's replies ask for, and puts the news in its requests. */
export class Carrier {
	readonly dialer: Dialer;
	readonly #conns = new Map<number, Carried>();

	constructor(dialer: Dialer) {
		this.dialer = dialer;
	}

	/** Adds to a request what has happened since the last. */
	report(to: Writer): void {
		const now = performance.now();
		for (const [index, carried] of this.#conns) {
			const { conn, told } = carried;
			if (told?.transport !== conn.name || told.reliable !== conn.reliable || told.maxPacket !== conn.maxPacket) {
				carried.told = { transport: conn.name, reliable: conn.reliable, maxPacket: conn.maxPacket };
				to.add(Section.link, index, link, carried.told, "the link");
			}
			for (let packet = conn.receive(); packet; packet = conn.receive()) {
				to.add(Section.arrival, index, float64, Math.max(0, now - packet.at), "a packet's age", packet.data);
			}
			if (conn.failure && !carried.failed) {
				carried.failed = true;
				to.add(Section.failure, index, ending, endingOf(conn.failure), "the failure");
			}
		}
	}

	/** Does what a section asks for, if it is about a connection. */
	take(from: Reader): void {
		switch (from.section) {
			case Section.dial:
				this.#conns.set(from.index, { conn: this.dialer.dial(from.borrow().slice()) });
				break;
			case Section.packet:
				this.#conns.get(from.index)?.conn.send(from.borrow());
				break;
			case Section.hangUp:
				this.#conns.get(from.index)?.conn.close();
				this.#conns.delete(from.index);
		}
	}

	/** Ends a reply. */
	flush(): void {
		for (const { conn } of this.#conns.values()) conn.flush();
	}

	/** Closes whatever the library has left open. */
	close(): void {
		for (const { conn } of this.#conns.values()) conn.close();
		this.#conns.clear();
	}
}

function endingOf({ kind, text }: Failure): Ending {
	return { code: codes[kind], message: text, reason: text };
}
