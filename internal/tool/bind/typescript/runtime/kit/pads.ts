// The sticks and buttons that are drawn for touch.

import type { Controls, Point } from "../page.js";
import { add } from "./dom.ts";
import { CENTRE, type Input } from "./input.ts";

// How far a finger goes for a full tilt, and how far the knob does, in CSS pixels.
const REACH = 44;
const TRAVEL = 32;

/** Two pads, one for each thumb. The style sheet shows them while the device is touch. */
export class Pads {
	readonly #input: Input;
	readonly #left: HTMLElement;

	constructor(input: Input, stage: HTMLElement, { stick, aim, look, buttons = [] }: Controls) {
		this.#input = input;
		this.#left = add(stage, "div", { className: "entrain-pad entrain-left" });
		const right = add(stage, "div", { className: "entrain-pad entrain-right" });
		const drawn = buttons.filter(({ keyOnly }) => !keyOnly);
		for (const [i, { key, label }] of drawn.entries()) {
			const pad = stick || i >= Math.floor(drawn.length / 2) ? right : this.#left; // a thumb with no stick shares the buttons
			this.#addButton(pad, key, label, Boolean(look));
		}
		if (stick) this.#addStick(this.#left, stick, (tilt) => input.steer("touch left", tilt));
		if (aim) this.#addStick(right, aim, (tilt) => input.point("touch right", tilt));
		for (const pad of [this.#left, right]) pad.oncontextmenu = (event) => event.preventDefault();
	}

	/** Adds a left stick for a game that has described none. A thumb on the left half of the field works it too. */
	assumeStick(label: string, field: HTMLElement): void {
		const move = this.#addStick(this.#left, label, (tilt) => this.#input.steer("touch left", tilt));
		const grab = (down: PointerEvent) => {
			const { left, width } = field.getBoundingClientRect();
			if (down.pointerType !== "touch" || down.clientX > left + width / 2) return;
			down.stopImmediatePropagation();
			follow(down, { x: down.clientX, y: down.clientY }, move);
		};
		field.addEventListener("pointerdown", grab, true);
	}

	// If the game looks about, a thumb on a button turns the view too: the other is on the stick, and a player aims while firing.
	#addButton(pad: HTMLElement, key: string, label: string, looks: boolean): void {
		const button = add(pad, "div", { className: "entrain-button", textContent: label });
		button.onpointerdown = (down) => {
			let last: Point | undefined;
			follow(down, CENTRE, (at) => {
				if (looks && last && at !== CENTRE) this.#input.turn(at.x - last.x, at.y - last.y);
				last = at;
				button.classList.toggle("entrain-held", at !== CENTRE);
				this.#input.hold(`pointer ${down.pointerId}`, at === CENTRE ? [] : [key]);
			});
		};
	}

	#addStick(pad: HTMLElement, label: string, tilted: (tilt: Point) => void): (offset: Point) => void {
		const base = add(pad, "div", { className: "entrain-stick" });
		const knob = add(base, "div", { textContent: label });
		const move = ({ x, y }: Point) => {
			const scale = 1 / Math.max(Math.hypot(x, y), REACH);
			knob.style.translate = `${x * scale * TRAVEL}px ${y * scale * TRAVEL}px`;
			tilted({ x: x * scale, y: y * scale });
		};
		base.onpointerdown = (down) => {
			const { x, y, width, height } = base.getBoundingClientRect();
			follow(down, { x: x + width / 2, y: y + height / 2 }, move);
		};
		return move;
	}
}

// Tells moved how far a finger is from an origin, wherever it goes, and gives it CENTRE once the finger is gone.
function follow(down: PointerEvent, origin: Point, moved: (offset: Point) => void): void {
	const lifted = new AbortController();
	const on = (type: "pointermove" | "pointerup" | "pointercancel", then: (event: PointerEvent) => void) =>
		addEventListener(type, (event) => event.pointerId === down.pointerId && then(event), { signal: lifted.signal });
	const move = ({ clientX, clientY }: PointerEvent) => moved({ x: clientX - origin.x, y: clientY - origin.y });
	const lift = () => {
		lifted.abort();
		moved(CENTRE);
	};
	on("pointermove", move);
	on("pointerup", lift);
	on("pointercancel", lift);
	move(down);
}
