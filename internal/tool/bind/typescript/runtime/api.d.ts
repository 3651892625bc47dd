// What every game's package has in common. index.d.ts fills in the game's own types, and exports what a game may use of this.

import type { Code, Mode, QueueStatus, Stats, Status } from "./records.gen.js";

export type { Code, Mode, QueueStatus, Stats, Status };

/** Names a row, and is never reused in its table. No row has the ID 0n. */
export type ID = bigint;

/** Names one stay in one seat, so it is never reused in a match. 0 is no player: the server, or a spectator. */
export type Player = number;

/** The types of one game. Commands and events are listed by name. */
export interface Types {
	readonly world: object;
	readonly input: object;
	readonly commands: object;
	readonly events: object;
}

/** A value to send. Whatever is left out is zero, and a plain array may stand for a typed one. */
export type Draft<T> = T extends BigInt64Array | BigUint64Array
	? ArrayLike<bigint>
	: T extends ArrayBufferView
		? ArrayLike<number>
		: T extends readonly (infer Element)[]
			? readonly Draft<Element>[]
			: T extends object
				? { readonly [Field in keyof T]?: Draft<T[Field]> | undefined }
				: T;

/** Any of some messages, told apart by type. */
export type Message<Named> = { [Name in keyof Named]: { readonly type: Name; readonly value: Named[Name] } }[keyof Named];

/** Any of some messages, to send. */
export type DraftMessage<Named> = { [Name in keyof Named]: { readonly type: Name; readonly value?: Draft<Named[Name]> } }[keyof Named];

/** What every event has beside its type and value. */
export interface EventInfo {
	/** The same on every machine, and in a retraction. */
	readonly id: bigint;
	/** The tick in which it happened. */
	readonly tick: number;
	/** The player that the rules gave as its cause. */
	readonly cause: Player;
}

/**
 * A set of rows, each with an ID and an owner. It yields [id, row] in ID order, which is oldest first.
 * A row is the same object for as long as it is in the table. update writes into it and into its arrays, so copy what must last.
 */
export interface Table<Row> extends Iterable<readonly [ID, Row]> {
	/** The number of rows. */
	readonly size: number;
	/** The rows that the last update added, in order. No row is in two of added, changed and removed. Each is valid until the next update. */
	readonly added: readonly ID[];
	/** The rows that the last update may have changed, in order. */
	readonly changed: readonly ID[];
	/** The rows that the last update removed, in order. */
	readonly removed: readonly ID[];
	/** Returns a row, or undefined if it is gone, out of sight, or has not arrived yet. */
	get(id: ID): Row | undefined;
	/** Returns the player that a row belongs to, or 0 if it is the server's or is not there. */
	owner(id: ID): Player;
	/** Yields the rows that belong to a player. */
	owned(player: Player): IterableIterator<readonly [ID, Row]>;
}

/**
 * One player's or spectator's end of a match. No method waits. In each frame, call setInput and send, then update, then draw view and
 * play events. Its methods throw only EntrainError. Once it is closed, setInput does nothing, and the last frame stays readable.
 */
export interface Client<Game extends Types> {
	/**
	 * Says what the player wants from now on. A field tagged press counts one press each time it turns true.
	 * A number that its type can hold is clamped to its tags' bounds, and any other throws "invalid".
	 */
	setInput(input: Draft<Game["input"]>): void;
	/**
	 * Queues a command, which reaches the rules once and in order. It throws "invalid" for a value outside its tags' bounds or over
	 * 4 KiB, or for a spectator; "busy" while too many are waiting; and what update throws, once the match is over.
	 */
	send(command: DraftMessage<Game["commands"]>): void;
	/**
	 * Does all the work of one frame. now is in milliseconds from 0 up, on any one clock, and defaults to performance.now().
	 * Once the match is over for this client it throws, every time; view and events then hold the last of the match.
	 */
	update(now?: number): void;

	/** The world to draw, which is empty until the first state arrives. It is always the same object. Do not change it. */
	readonly view: Game["world"];
	/** The bytes that the game's Prepare made the present level of. */
	readonly setup: Uint8Array;
	/** Whether the last update brought a level, with its setup and static fields. That includes the first level. */
	readonly levelChanged: boolean;
	/**
	 * Returns the world at a time in ticks, for a kill-cam or a replay while play goes on. It has only what this client was sent, and
	 * nothing predicted. It reaches from the last tick that is certain and that view has passed, back for the option historyMs, but not
	 * beyond joining or the last new level. Outside that, and once the client is closed, it returns undefined.
	 * It is one object beside view, which the next call writes into; its tables list what has changed since the last call.
	 */
	viewAt(tick: number): Game["world"] | undefined;
	/** The events that the last update brought into view. Each comes exactly once, and may be kept. */
	readonly events: readonly (Message<Game["events"]> & EventInfo)[];
	/** The earlier events that the last update found never to have happened. */
	readonly retracted: readonly (Message<Game["events"]> & EventInfo)[];
	/** Returns the commands that were sent and whose effect is not yet in the view, oldest first. */
	pending(): Message<Game["commands"]>[];

	/** The stage that the client has reached. */
	readonly status: Status;
	/** How much of the world or the new level has arrived while loading, from 0 to 1. */
	readonly progress: number;
	/** The wait in the queue that the URL names, as of the last update. Its waiting is 0 unless the client is in one. close cancels it. */
	readonly queue: QueueStatus;
	/** The local player: 0 while connecting, and for a spectator. */
	readonly player: Player;
	/** The match's mode. It means nothing while connecting. */
	readonly mode: Mode;
	/** The time, in ticks, at which view shows the local player. */
	readonly tick: number;
	/** The players whose input a lockstep match is being held for. */
	readonly waiting: readonly Player[];
	/** The name of the room, or "" until the server has chosen one, and in a local match. */
	readonly room: string;
	/** The secret that takes this seat back, for ConnectOptions.resume, or "" if there is no seat. Whoever holds it can play as this player. */
	readonly resume: string;
	/**
	 * The ticket that a server with guest accounts has issued to this client, or "" if it has issued none or the client is closed.
	 * Whoever holds it has the account. A page keeps it by itself; elsewhere, keep it and give it as ConnectOptions.ticket.
	 */
	readonly guestTicket: string;
	/** Describes the connection and the quality of play, as of now or of closing. The result may be kept. */
	stats(): Stats;

	/**
	 * Leaves the match or the queue, gives up the seat and frees the client's memory. Call it also after the match has ended.
	 * It may be called again. To keep the seat over a reload, do not call it.
	 */
	close(): void;
}

/** What any client may be given. */
export interface Options {
	/** How much of the past viewAt can show, from 1 to 60,000 milliseconds. The default is none. */
	readonly historyMs?: number | undefined;
	/** For the server's Admit, or else the player's identity: a name, a loadout. At most 768 bytes. Text goes as UTF-8. */
	readonly data?: Uint8Array | string | undefined;
	/** Where the package's WebAssembly file is, if it was moved. */
	readonly wasm?: URL | string | undefined;
	/**
	 * Is told how much of the WebAssembly has arrived, from 0 to 1: at once, as that grows, and last 1. There are no steps between
	 * if a server other than Entrain's compresses the file.
	 */
	readonly onProgress?: ((share: number) => void) | undefined;
}

/** The options of a client of a server. */
export interface ConnectOptions extends Options {
	/**
	 * Proves who the player is, in at most 8 KiB. It defaults to the URL's #ticket= or ?ticket=, or the page's if the server is of the
	 * page's origin. That is never sent as part of an address, and moves from the page's address to sessionStorage, for reloads.
	 * With none of those, a page uses the guest's ticket that it keeps in localStorage for this server and game. "" is no ticket.
	 */
	readonly ticket?: string | undefined;
	/** Asks to watch without a seat. It defaults to whether the URL has the parameter "watch". */
	readonly spectator?: boolean | undefined;
	/** Takes a seat back; if that is no longer held, the client joins as a new player. It defaults to the seat from before a reload. */
	readonly resume?: string | undefined;
	/**
	 * Whether a page keeps its seat and room over a reload, in sessionStorage. It then also reloads by itself if its match moves
	 * to a new build of the game. The default is true.
	 */
	readonly keepSeat?: boolean | undefined;
	/** Input packets a second. The default is one a tick, and fewer while the player is idle. */
	readonly sendRate?: number | undefined;
	/** The only transport to use. It defaults to the URL's parameter "transport"; with neither, it is WebRTC if that works. */
	readonly transport?: "webrtc" | "ws" | undefined;
	/** Allows http:// to addresses on the internet, which exposes the ticket. */
	readonly insecure?: boolean | undefined;
}

/** The options of a match that runs inside its one client. */
export interface LocalOptions extends Options {
	/** The default is "predicted". */
	readonly mode?: Mode | undefined;
	/** The player's name. */
	readonly name?: string | undefined;
	/** For the game's Prepare. Text goes as UTF-8. */
	readonly setup?: Uint8Array | string | undefined;
	/** Decides the rules' random streams. By default one is drawn. */
	readonly seed?: bigint | undefined;
	/** Further players, for whom the rules must export func Bot(w *World, p sim.Player) Input. */
	readonly bots?: number | undefined;
}

/** Every error of this package. */
export declare class EntrainError extends Error {
	private constructor();
	/** The kind of error. Match on this, and not on the message. */
	readonly code: Code;
	/** What to tell the player, such as why the server refused or kicked them. Where nothing was written for them, it is the message. */
	readonly reason: string;
}

/** A public room, as the server lists it. */
export interface Room {
	/** What ?room= takes. It is a player's text, so put it in a page with textContent. */
	readonly name: string;
	/** One of the server's kinds of room, or "" if it has none. */
	readonly kind: string;
	/** The number of players, without the bots. */
	readonly players: number;
	/** The number of seats that bots have. */
	readonly bots: number;
	/** The number of seats in all. The room is full when players and bots have them all. */
	readonly seats: number;
	/** The number of spectators. */
	readonly spectators: number;
}

/** A queue for matches, as the server lists it. */
export interface Queue {
	/** What ?queue= takes. */
	readonly name: string;
	/** The number of teams in each of its matches. */
	readonly teams: number;
	/** The number of players in a team, and the most in a party. */
	readonly teamSize: number;
}

/** The options of a request for a list. */
export interface ListOptions {
	/** Allows http:// to addresses on the internet. */
	readonly insecure?: boolean | undefined;
	/** Gives up the request, which then rejects with the signal's reason. */
	readonly signal?: AbortSignal | undefined;
}

/**
 * Returns up to 500 public rooms, fullest first, of the game whose page is at url; the default is this page. It rejects within 10
 * seconds: with "invalid" for a malformed URL, "refused" if the address is wrong or the server says no, and otherwise "connection".
 */
export declare function listRooms(url?: string, options?: ListOptions): Promise<Room[]>;

/** Returns the kinds of room that ?kind= takes, the default first. It rejects as listRooms does. */
export declare function listKinds(url?: string, options?: ListOptions): Promise<string[]>;

/** Returns the queues that ?queue= takes. It rejects as listRooms does. */
export declare function listQueues(url?: string, options?: ListOptions): Promise<Queue[]>;

/**
 * Returns a link to a room of the game whose page is at url; "" is this page. It leaves out what is one player's own, such as the ticket.
 * It throws "invalid" for a malformed URL.
 */
export declare function invitation(url: string, room: string): string;
