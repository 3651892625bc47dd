import assert from "node:assert/strict";
import * as everything from "everything";
import { type Client, type Code, EntrainError, type GameEvent, type LocalOptions, type Mode } from "everything";
import { playLocally } from "everything/local";
import { sample } from "./sample.ts";

/** A local match, on a clock of its own. */
class Match {
	readonly client: Client;
	readonly events: GameEvent[] = [];
	readonly retracted: GameEvent[] = [];
	/** The number of updates that brought a level. */
	levels = 0;
	#now = 0;

	constructor(client: Client) {
		this.client = client;
		this.until(() => client.status === "playing" && client.view.walkers.size > 0);
	}

	static async start(options: LocalOptions = {}): Promise<Match> {
		return new Match(await playLocally(options));
	}

	frame(): void {
		this.#now += 10;
		this.client.update(this.#now);
		this.levels += Number(this.client.levelChanged);
		this.events.push(...this.client.events);
		this.retracted.push(...this.client.retracted);
	}

	run(frames: number): void {
		for (let i = 0; i < frames; i++) this.frame();
	}

	until(done: () => unknown): void {
		for (let i = 0; !done(); i++) {
			assert.ok(i < 1000, `still not ${done}`);
			this.frame();
		}
	}

	get walker(): everything.Walker {
		const [entry] = this.client.view.walkers.owned(this.client.player);
		assert.ok(entry);
		return entry[1];
	}
}

/** Checks that a function throws an error of a code, whose message has a text. */
export function fails(code: Code, text: string, f: () => unknown): void {
	assert.throws(f, (thrown: EntrainError) => matching(code, text)(thrown) && thrown.reason !== "");
}

/** Returns a check of an error. */
export function matching(code: Code, text: string): (thrown: unknown) => true {
	return (thrown) => {
		assert.ok(thrown instanceof EntrainError && thrown.code === code && thrown.message.includes(text), `${code}, ${text}: ${thrown}`);
		return true;
	};
}

/** Checks all that crosses, in each mode. */
export async function tour(): Promise<void> {
	constants();
	for (const mode of ["predicted", "delayed", "lockstep", "rollback"] as const) {
		const match = await Match.start({ mode, name: "Zoë", setup: "hi", historyMs: 2000 });
		for (const check of [joining, input, boxes, history, travel, ending]) check(match, mode);
	}
	await retraction();
	await bots();
	await wrongValues();
	await failures();
}

function constants(): void {
	const { SPEED, GRAVITY, MOTTO, FRIENDLY, ALL_BITS, FARTHEST_X, game } = everything;
	assert.deepEqual([SPEED, GRAVITY, FRIENDLY, ALL_BITS, FARTHEST_X], [2, -9.5, true, 2n ** 64n - 1n, -(2n ** 63n)]);
	assert.equal(MOTTO, ['say "héllo"\n\\ ??/ $', "{x} {y} */"].join(""));
	assert.deepEqual(game, { name: "everything", version: "1", tickRate: 60 });
}

function joining(match: Match, mode: Mode): void {
	match.run(50);
	const { client, walker } = match;
	const { view } = client;
	assert.deepEqual([client.mode, client.player, client.progress, client.room, client.waiting], [mode, 1, 1, "", []]);
	assert.deepEqual([view.banner, view.shaft.floors, view.shaft.lifts.get(1n)], ["welcome, Zoë", 12, { x: 3, y: 4 }]);
	assert.deepEqual([client.setup, view.level], [Uint8Array.of(104, 105), { name: "hi", heights: Int32Array.of(104, 105) }]);
	assert.deepEqual(view.spare, { name: "", heights: Int32Array.of() });
	const revealed = mode === "lockstep" || mode === "rollback";
	assert.deepEqual([walker.gold, walker.shade, walker.lift, walker.luck, view.seed], [50, 0.5, 1n, revealed ? 7 : 0, revealed ? 99 : 0]);
	assert.deepEqual([view.walkers.get(5n), view.walkers.owner(5n), view.shaft.lifts.owner(1n)], [undefined, 0, 0]);
}

function input(match: Match): void {
	const { client, walker } = match;
	const stick = { tilt: -1.25, target: 2n ** 63n + 5n, slot: 65535, buttons: [false, true] };
	for (let frame = 0; frame < 200; frame++) {
		// Each press is over before the update.
		if (frame % 50 === 0) client.setInput({ jump: true });
		client.setInput({ dx: frame % 40 < 30 ? 100 : -1, aim: 90.2, stick });
		match.frame();
	}
	assert.deepEqual([walker.stick, walker.facing, walker.y], [stick, 90, 0]);
	client.setInput({});
	match.run(50);
	assert.ok(walker.x >= 100 && walker.x <= 140, `120 ticks, three of four to the right, led to ${walker.x}`);
	assert.deepEqual([walker.stick.slot, walker.jumps], [0, 4]);
	const jumps = match.events.splice(0);
	assert.deepEqual(
		jumps.map((e) => [e.type, e.value, e.cause]),
		[1, 2, 3, 4].map((count) => ["Jumped", { count }, 1]),
	);
	assert.equal(new Set(jumps.map((e) => e.id)).size, 4);
	assert.ok(jumps.every((e) => e.tick > 0 && e.tick < client.tick));
	const { corrections, desyncs, transport, snapshots } = client.stats();
	assert.deepEqual([corrections, desyncs, transport, snapshots > 20], [0, 0, "local", true]);
}

function boxes(match: Match): void {
	const { client } = match;
	const table = client.view.boxes;
	const lists = () => [table.added, table.changed, table.removed];
	const ids: bigint[] = [];
	for (const kinds of [{ text: "first" }, sample, { items: [{ name: "last" }], grid: [[1]] }]) {
		client.send({ type: "Echo", value: { kinds } });
		assert.deepEqual(
			client.pending().map((c) => c.type === "Echo" && c.value.kinds.text),
			["text" in kinds ? kinds.text : ""],
		);
		match.until(() => table.added.length > 0);
		ids.push(...table.added);
		match.run(50);
		assert.deepEqual([client.pending(), lists()], [[], [[], [], []]]);
	}
	assert.deepEqual(
		match.events.splice(0).map((e) => e.value),
		[false, true, false].map((same) => ({ kinds: sample, same })),
	);
	const [first, middle, last] = ids as [bigint, bigint, bigint];
	const row = table.get(middle);
	assert.deepEqual([row, table.owner(middle), table.size], [{ kinds: sample, bumps: 0 }, 1, 3]);

	client.send({ type: "Bump", value: { box: middle, by: 9 } });
	match.until(() => row?.bumps);
	assert.deepEqual([row, lists()], [{ kinds: sample, bumps: 9 }, [[], [middle], []]]);
	client.send({ type: "Drop", value: { box: middle } });
	match.until(() => table.size === 2);
	assert.deepEqual([table.removed, table.get(middle)], [[middle], undefined]);
	assert.deepEqual(
		Array.from(table, ([id, { kinds }]) => [id, kinds.text, kinds.items, kinds.grid[0]]),
		[
			[first, "first", [], Int16Array.of(0, 0, 0)],
			[last, "", [{ name: "last", count: 0 }], Int16Array.of(1, 0, 0)],
		],
	);
}

function history(match: Match): void {
	const { client } = match;
	const before = Math.floor(client.tick);
	match.run(100);
	assert.equal(client.viewAt(before + 18)?.boxes.size, 2);
	assert.ok(Math.abs((client.viewAt(before)?.clock ?? 0) - before) <= 3 && client.view.clock > before + 40);
	assert.deepEqual([client.viewAt(1), client.viewAt(client.tick + 100)], [undefined, undefined]);
}

function travel(match: Match): void {
	const { client } = match;
	client.send({ type: "Travel", value: { setup: "cave" } });
	assert.equal(match.levels, 1);
	match.until(() => client.levelChanged);
	assert.equal(client.view.level.name, "cave");
	match.until(() => client.status === "playing" && client.view.boxes.size === 2);
	assert.deepEqual([client.view.level.heights, client.view.spare.name], [Int32Array.of(99, 97, 118, 101), "spare"]);
	assert.deepEqual([new TextDecoder().decode(client.setup), match.levels], ["cave", 2]);
}

function ending(match: Match): void {
	const { client } = match;
	client.send({ type: "Finish" });
	fails("ended", "", () => match.run(1000));
	assert.deepEqual([client.status, match.walker.done], ["closed", true]);
	fails("ended", "", () => client.send({ type: "Guess" }));
	client.close();
	fails("ended", "", () => client.update());
	assert.ok(client.stats().frames > 500 && match.walker.done);
}

async function retraction(): Promise<void> {
	const match = await Match.start();
	match.run(50);
	match.client.send({ type: "Guess" });
	match.until(() => match.retracted.length > 0);
	assert.deepEqual(match.retracted, match.events);
	assert.deepEqual(match.events[0]?.value, { number: 42 });
	match.client.close();
}

async function bots(): Promise<void> {
	const match = await Match.start({ bots: 3000, mode: "lockstep" }); // whose rows do not fit the first buffer
	match.run(50);
	const { walkers } = match.client.view;
	assert.deepEqual([walkers.size, [...walkers].filter(([, w]) => w.x < -10).length], [3001, 3000]);
	match.client.close();
}

async function wrongValues(): Promise<void> {
	const { client } = await Match.start();
	const echo = (kinds: everything.Draft<everything.Kinds>) => () => client.send({ type: "Echo", value: { kinds } });
	fails("invalid", "the input.dx is 0.5: give a whole number from -128 to 127", () => client.setInput({ dx: 0.5 }));
	fails("invalid", "the input.aim is NaN", () => client.setInput({ aim: Number.NaN }));
	fails("invalid", "Echo.kinds.items[1].count is 65536", echo({ items: [{}, { count: 65536 }] }));
	fails("invalid", "Echo.kinds.uint64 is -1n", echo({ uint64: -1n }));
	fails("invalid", "Echo.kinds.num is 2147483648", echo({ num: 2 ** 31 }));
	fails("invalid", "Echo.kinds.floats has 4 elements", echo({ floats: [1, 2, 3, 4] }));
	fails("invalid", 'Kinds.Text is "xxx', echo({ text: "x".repeat(33) }));
	fails("invalid", "Kinds.Bytes is length 1048576", echo({ bytes: new Uint8Array(1 << 20) }));
	fails("invalid", "By is 10", () => client.send({ type: "Bump", value: { box: 1n, by: 10 } }));
	fails("invalid", "the time is -1", () => client.update(-1));
	// @ts-expect-error: the field is dx
	fails("invalid", "the input has no field DX: it has dx, dy", () => client.setInput({ DX: 1 }));
	// @ts-expect-error: an ID is a bigint
	fails("invalid", "Drop.box is 1: give a bigint", () => client.send({ type: "Drop", value: { box: 1 } }));
	// @ts-expect-error: only the server may send it
	fails("invalid", "Decree is not a type of command", () => client.send({ type: "Decree" }));
	fails("busy", "", () => {
		for (let i = 0; i < 10_000; i++) client.send({ type: "Guess" });
	});
	client.close();
	fails("closed", "closed", () => client.update());
	fails("closed", "closed", () => client.send({ type: "Guess" }));
	assert.deepEqual([client.status, client.resume, client.pending(), client.viewAt(1)], ["closed", "", [], undefined]);
}

async function failures(): Promise<void> {
	for (const mode of ["predicted", "delayed"] as const) {
		const match = await Match.start({ mode });
		match.client.send({ type: "Crash" });
		fails("rules", "crashed on purpose", () => match.run(100));
		match.client.close();
	}
	await assert.rejects(playLocally({ setup: "void" }), matching("rules", "there is no such level"));
	await assert.rejects(playLocally({ bots: -1 }), matching("invalid", "-1 bots"));
	await assert.rejects(
		playLocally({ wasm: new URL("nowhere.wasm", import.meta.url) }),
		matching("connection", "nowhere.wasm did not load"),
	);
	await assert.rejects(playLocally({ wasm: new URL("other/local.wasm", import.meta.url) }), matching("build", "another build"));
	// @ts-expect-error: there is no such mode
	await assert.rejects(playLocally({ mode: "fast" }), matching("invalid", "one of predicted, delayed"));
	// @ts-expect-error: it is historyMs
	await assert.rejects(playLocally({ history: 1 }), matching("invalid", "no option history"));
	await assert.rejects(everything.connect("ftp://example.com/"), matching("invalid", "http://"));
}
