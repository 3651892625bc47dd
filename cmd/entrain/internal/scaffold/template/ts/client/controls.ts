// Turns keys and touches into the game's input.

import type { Input } from "./game";

const DEAD_ZONE = 15; // pixels that a finger may stray without steering

const held = new Set<string>();
let dashed = false; // since the last frame, so that no press is too short
let touch: { readonly start: PointerEvent; latest: PointerEvent } | undefined;

addEventListener("keydown", (event) => {
	held.add(event.code);
	dashed ||= event.code === "Space" && !event.repeat;
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

// One finger steers by dragging, and a second one dashes.
addEventListener("pointerdown", (event) => {
	if (event.pointerType !== "touch") return;
	if (event.isPrimary) touch = { start: event, latest: event };
	else dashed = true;
});
addEventListener("pointermove", (event) => {
	if (event.pointerId === touch?.start.pointerId) touch.latest = event;
});
for (const ending of ["pointerup", "pointercancel"] as const) {
	addEventListener(ending, (event) => {
		if (event.isPrimary) touch = undefined;
	});
}

/** Returns what the player wants. Call it once in a frame. */
export function readInput(): Input {
	const dash = dashed;
	dashed = false;
	return {
		dx: drag("clientX") || down("ArrowRight", "KeyD") - down("ArrowLeft", "KeyA"),
		dy: drag("clientY") || down("ArrowDown", "KeyS") - down("ArrowUp", "KeyW"),
		dash,
	};
}

function down(...codes: string[]): number {
	return Number(codes.some((code) => held.has(code)));
}

function drag(axis: "clientX" | "clientY"): number {
	const distance = touch ? touch.latest[axis] - touch.start[axis] : 0;
	return Math.abs(distance) > DEAD_ZONE ? Math.sign(distance) : 0;
}
