// The optional kit for a game's page. kit.d.ts fills in the game's own types.

import type { ConnectOptions } from "./api.js";

/** A button of the game. The kit draws it for touch, puts it on a gamepad, and names it in the hint. */
export interface Button {
	/** The key that it holds, as down names it. */
	readonly key: string;
	/** What it does, in a word or two. */
	readonly label: string;
	/** Leaves it to the keyboard and mouse: it is only named in their hint. */
	readonly keyOnly?: boolean | undefined;
}

/** A game's controls. Each text says what that control does, and one that is left out is not there. */
export interface Controls {
	/** The left stick, which holds W, A, S and D. */
	readonly stick?: string | undefined;
	/** The right stick, which sets aim, and holds "MouseLeft" when it is pushed far. */
	readonly aim?: string | undefined;
	/** What look does. A click on the field then locks the pointer. A drag on it is no longer "MouseLeft", and one from a button looks too. */
	readonly look?: string | undefined;
	/** On a gamepad, "MouseLeft" and "MouseRight" take the triggers, and the others A, B, X, Y and the bumpers, in order. */
	readonly buttons?: readonly Button[] | undefined;
	/** More for the hint to say, on every device. */
	readonly note?: string | undefined;
}

/** Configures a page. */
export interface PageOptions {
	/**
	 * The field's width in the game's own units. It is scaled to fit, keeping its shape. Unless width and height are both positive
	 * it takes all the room there is, a unit is a CSS pixel, and touch controls lie over it.
	 */
	readonly width?: number | undefined;
	/** The field's height, likewise. */
	readonly height?: number | undefined;
	/** The folder that the server answers in; the default is that of this page. Either way, this page's query chooses the room. */
	readonly url?: string | undefined;
	/** What the player can do. */
	readonly controls?: Controls | undefined;
	/** For a game that shows no names: the page asks for none. */
	readonly anonymous?: boolean | undefined;
}

/** A point or a direction. X runs to the right, and Y down. */
export interface Point {
	readonly x: number;
	readonly y: number;
}

/** The game's part of a web page: a field, input devices, notices and a lobby. */
export interface Page<Client> {
	/**
	 * Makes a client in the room that the page's address names, once a new guest has given a name. That is the default of data.
	 * Each further call seats another player in the same room. If it fails, the page says why and the promise rejects.
	 */
	join(options?: ConnectOptions): Promise<Client>;
	/** The number of players that the page had before it was reloaded. Call join as often to give each the seat back. */
	readonly rejoining: number;
	/**
	 * Plays for as long as the page is open. In each frame it calls input, updates every client, and calls draw. It goes on after a
	 * match ends, so that the last state stays on show. If either function throws anything but a client's ending, it stops,
	 * and the page says so. Call it once; it returns at once.
	 */
	run(input: () => void, draw: () => void): void;

	/** The element to put an engine's canvas in. A canvas fills it. */
	readonly field: HTMLElement;
	/**
	 * The context of a 2D canvas that fills the field, is sharp, and is scaled to the game's units. The first use makes the canvas.
	 * That and each resize reset its settings, with round line caps and the text baseline in the middle.
	 */
	readonly pen: CanvasRenderingContext2D;
	/** The field's width in the game's units. If the options gave no size, it follows the window from frame to frame. */
	readonly width: number;
	/** The field's height in the game's units, likewise. */
	readonly height: number;
	/** Returns a size of text in the game's units, raised as far as is needed to read it on this screen. */
	textSize(size: number): number;

	/**
	 * Reports whether any of the keys is held, or was tapped since the last frame. A key is named as in KeyboardEvent.code. The mouse has
	 * "MouseLeft", "MouseMiddle" and "MouseRight", and a touch on the field is "MouseLeft". A gamepad has "GamepadA", B, X, Y, LB, RB, LT,
	 * RT, Back and Start. Typing in a form does not count. A key that the game has asked about no longer scrolls the page or the like.
	 */
	down(...keys: string[]): boolean;
	/** Reports whether any of the keys went down since the last frame. */
	pressed(...keys: string[]): boolean;
	/** Returns the way that the player steers, as -1, 0 or 1 on each axis: with W, A, S and D, the arrow keys, or the left stick. */
	stick(): Point;
	/** Is stick in any direction, with a length from 0 to 1. */
	tilt(): Point;
	/** Returns the direction, of length 1, in which the right stick was last pushed. It is 0, 0 once the pointer has moved since. */
	aim(): Point;
	/** Returns how far the locked mouse, a drag or a gamepad's right stick has moved the view since the last frame, in CSS pixels. */
	look(): Point;
	/** Returns where the mouse or the last touch is, in the game's units. It may be outside the field. */
	pointer(): Point;
	/** Returns how far the wheel has turned since the last frame, in about one unit a notch. Toward the player is positive. */
	wheel(): number;
	/** Whether the player last used a touch screen. */
	readonly touch: boolean;

	/**
	 * Returns the name that the player has chosen since the last frame, or "". Call it in every frame, and tell the rules with a command.
	 * If a game never calls it, the lobby says that a new name counts from the next match.
	 */
	renamed(): string;
	/** Gives up the seats, and goes to a room of a kind. From a private room that is a new private one. */
	changeKind(kind: string): void;
}
