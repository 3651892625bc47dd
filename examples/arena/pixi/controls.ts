import { type Fighter, HEIGHT, type Input, WIDTH } from "./game";

/** The keyboard and the mouse. */
export class Controls {
	readonly #held = new Set<string>();
	readonly #pressed = new Set<string>(); // since the last frame, so that no click is too short
	#pointer = { x: WIDTH / 2, y: HEIGHT / 2 };
	#fired = false;

	constructor(canvas: HTMLCanvasElement) {
		const press = (code: string) => {
			this.#held.add(code);
			this.#pressed.add(code);
		};
		addEventListener("keydown", ({ code }) => press(code));
		addEventListener("keyup", ({ code }) => this.#held.delete(code));
		canvas.addEventListener("mousedown", ({ button }) => press(`Mouse${button}`));
		addEventListener("mouseup", ({ button }) => this.#held.delete(`Mouse${button}`));
		addEventListener("blur", () => this.#held.clear());
		canvas.addEventListener("contextmenu", (event) => event.preventDefault());
		canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
			this.#pointer = { x: (offsetX * WIDTH) / canvas.clientWidth, y: (offsetY * HEIGHT) / canvas.clientHeight };
		});
	}

	/** Returns what the player asks of a fighter. Call it once in a frame. */
	read({ pos }: Fighter): Input {
		const down = (...codes: string[]) => codes.some((code) => this.#held.has(code) || this.#pressed.has(code));
		// A shot takes a new press, so a held button lets go in every other frame. The rules set the gun's pace.
		this.#fired = down("Mouse0") && !this.#fired;
		const input = {
			moveX: Number(down("KeyD", "ArrowRight")) - Number(down("KeyA", "ArrowLeft")),
			moveY: Number(down("KeyS", "ArrowDown")) - Number(down("KeyW", "ArrowUp")),
			aim: ((Math.atan2(this.#pointer.y - pos.y, this.#pointer.x - pos.x) * 180) / Math.PI + 360) % 360,
			fire: this.#fired,
			rocket: down("Space", "Mouse2"),
			dig: down("ShiftLeft", "ShiftRight"),
		};
		this.#pressed.clear();
		return input;
	}
}
