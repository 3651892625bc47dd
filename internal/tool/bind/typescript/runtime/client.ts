import * as abi from "./abi.gen.ts";
import { Call, Section } from "./abi.gen.ts";
import type * as api from "./api.js";
import { type Codec, type Reader, zero } from "./buffers.ts";
import type { Carrier } from "./carrier.ts";
import { EntrainError } from "./error.ts";
import type { Library } from "./library.ts";
import { type Members, Mirror } from "./mirror.ts";
import { float64, uint32 } from "./scalars.ts";

/** A type of command or event. Its index is that of its sections. */
export interface MessageType {
	readonly type: string;
	readonly index: number;
	readonly codec: Codec<unknown>;
}

/** All that the generated code says of a game. */
export interface Shape {
	readonly name: string;
	readonly build: bigint;
	readonly world: Members;
	readonly input: Codec<unknown>;
	readonly commands: readonly MessageType[];
	readonly events: readonly MessageType[];
}

/** The types of any game. The generated declarations narrow them. */
export interface AnyGame extends api.Types {
	readonly commands: Record<string, unknown>;
	readonly events: Record<string, unknown>;
}

type Message = api.Message<AnyGame["events"]>;
type Event = Message & api.EventInfo;

const NONE: readonly never[] = Object.freeze([]);
const NOT_QUEUED: api.QueueStatus = Object.freeze(zero(abi.queueStatus));

/** A client in the library, with a copy of its view. */
export class Client implements api.Client<AnyGame> {
	events: readonly Event[] = NONE;
	retracted: readonly Event[] = NONE;
	waiting: readonly api.Player[] = NONE;
	levelChanged = false;
	/** Called in an update that changes the status. */
	onStatus: (() => void) | undefined;
	/** Called when the client is closed. */
	onClose: (() => void) | undefined;

	readonly #shape: Shape;
	readonly #library: Library;
	readonly #handle: number;
	readonly #carrier: Carrier | undefined;
	readonly #present: Mirror;
	#past: Mirror | undefined;
	#state = zero(abi.state);
	#ending: EntrainError | undefined;
	#lastStats: api.Stats | undefined; // set once the handle is gone

	/** Takes over an open handle. A local match has no carrier. */
	constructor(shape: Shape, library: Library, handle: number, carrier?: Carrier) {
		this.#shape = shape;
		this.#library = library;
		this.#handle = handle;
		this.#carrier = carrier;
		this.#present = new Mirror(shape.world);
		this.#takeFrame(this.#call(Call.view)); // which starts to dial
	}

	get view(): object {
		return this.#present.world;
	}

	get setup(): Uint8Array {
		return this.#present.setup;
	}

	get status(): api.Status {
		return this.#ending ? "closed" : this.#state.status;
	}

	/** Why it has ended, if it has. */
	get ending(): EntrainError | undefined {
		return this.#ending;
	}

	/** The page of the node that last had the room. */
	get node(): string {
		return this.#carrier?.dialer.node?.href ?? "";
	}

	get progress(): number {
		return this.#state.progress;
	}

	get queue(): api.QueueStatus {
		return this.#ending ? NOT_QUEUED : this.#state.queue;
	}

	get player(): api.Player {
		return this.#state.player;
	}

	get mode(): api.Mode {
		return this.#state.mode;
	}

	get tick(): number {
		return this.#state.tick;
	}

	get room(): string {
		return this.#carrier?.dialer.room ?? "";
	}

	get resume(): string {
		return this.#lastStats ? "" : this.#ask(Call.seat, abi.seat).resume;
	}

	get guestTicket(): string {
		return this.#lastStats ? "" : this.#ask(Call.seat, abi.seat).guestTicket;
	}

	stats(): api.Stats {
		return this.#lastStats ?? this.#ask(Call.stats, abi.stats);
	}

	setInput(input: unknown): void {
		if (this.#lastStats) return;
		this.#library.request().add(Section.input, 0, this.#shape.input, input, "the input");
		this.#call(Call.setInput);
	}

	send(command: { readonly type: string; readonly value?: unknown }): void {
		if (this.#ending) throw this.#ending;
		const known = this.#shape.commands.find(({ type }) => type === command?.type);
		if (!known) {
			const types = this.#shape.commands.map(({ type }) => type).join(", ") || "none";
			throw new EntrainError("invalid", `entrain: ${command?.type} is not a type of command: the game has ${types}`);
		}
		this.#library.request().add(Section.command, known.index, known.codec, command.value, known.type);
		this.#call(Call.send);
	}

	update(now = performance.now()): void {
		this.events = this.retracted = this.waiting = NONE;
		this.levelChanged = false;
		if (this.#lastStats) {
			this.#present.settle();
		} else {
			// The time is checked first, since packets that are taken for a failed call would be lost.
			if (!(now >= 0 && now <= MAX_CLOCK_MS)) throw new EntrainError("invalid", `entrain: the time is ${now}: give performance.now()`);
			const request = this.#library.request().add(Section.clock, 0, float64, now, "the time");
			this.#carrier?.report(request);
			const { status, setup } = this;
			this.#takeFrame(this.#call(Call.update));
			this.levelChanged = this.setup !== setup;
			if (this.status !== status) this.onStatus?.();
		}
		if (this.#ending) throw this.#ending;
	}

	viewAt(tick: number): object | undefined {
		if (this.#lastStats) return undefined;
		this.#library.request().add(Section.past, 0, float64, tick, "the tick");
		const reply = this.#call(Call.viewAt);
		if (!reply.next()) return undefined;
		this.#past ??= new Mirror(this.#shape.world);
		while (reply.next()) this.#past.take(reply);
		this.#past.settle();
		return this.#past.world;
	}

	pending(): Message[] {
		const commands: Message[] = [];
		if (this.#lastStats) return commands;
		this.#library.request();
		for (const reply = this.#call(Call.pending); reply.next(); ) commands.push(readMessage(reply, reply.body, this.#shape.commands));
		return commands;
	}

	close(): void {
		if (this.#lastStats) return;
		let stats = zero(abi.stats);
		try {
			stats = this.stats();
			for (const reply = this.#call(Call.close); reply.next(); ) this.#carrier?.take(reply);
		} catch {
			// The library has failed, and #call has done the rest.
		}
		this.#release(new EntrainError("closed", "entrain: the client is closed"), stats);
	}

	#release(why: EntrainError, stats: api.Stats): void {
		if (this.#lastStats) return;
		this.#ending ??= why;
		this.#lastStats = { ...stats, transport: "" };
		this.#carrier?.close();
		this.onClose?.();
	}

	#call(call: number): Reader {
		try {
			return this.#library.call(call, this.#handle);
		} catch (thrown) {
			if (thrown instanceof EntrainError && thrown.code === "internal") this.#release(thrown, zero(abi.stats));
			throw thrown;
		}
	}

	#ask<T>(call: number, codec: Codec<T>): T {
		this.#library.request();
		const reply = this.#call(call);
		reply.next();
		return reply.value(codec);
	}

	#takeFrame(reply: Reader): void {
		while (reply.next()) {
			switch (reply.section) {
				case Section.state:
					this.#state = reply.value(abi.state);
					break;
				case Section.event:
					this.events = withEvent(this.events, reply, this.#shape.events);
					break;
				case Section.retracted:
					this.retracted = withEvent(this.retracted, reply, this.#shape.events);
					break;
				case Section.waiting:
					this.waiting = Array.from({ length: (reply.end - reply.body) / uint32.size }, (_, i) => reply.value(uint32, reply.body + 4 * i));
					break;
				case Section.ending: {
					const { code, message, reason } = reply.value(abi.ending);
					this.#ending ??= new EntrainError(code, message, { reason });
					break;
				}
				default:
					this.#present.take(reply);
					this.#carrier?.take(reply);
			}
		}
		this.#present.settle();
		this.#carrier?.flush();
	}
}

// About the longest duration that Go has.
const MAX_CLOCK_MS = 9e12;

function readMessage(from: Reader, at: number, types: readonly MessageType[]): Message {
	const { type, codec } = types.find(({ index }) => index === from.index) as MessageType;
	return { type, value: from.value(codec, at) };
}

// A frame's first event starts a new list, so that a game may keep an earlier one.
function withEvent(events: readonly Event[], from: Reader, types: readonly MessageType[]): readonly Event[] {
	const list = events === NONE ? [] : (events as Event[]);
	list.push({ ...readMessage(from, from.body + abi.event.size, types), ...from.value(abi.event) });
	return list;
}
