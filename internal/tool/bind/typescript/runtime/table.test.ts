import assert from "node:assert/strict";
import { test } from "node:test";
import { padded, Reader } from "./buffers.ts";
import { struct } from "./composites.ts";
import { Random } from "./net/testdata/random.ts";
import { uint32 } from "./scalars.ts";
import { Rows } from "./table.ts";

type Model = Map<bigint, { owner: number; weight: number }>;

const sorted = (model: Model) => [...model.keys()].sort((a, b) => Number(a - b));

// Writes the section that leads from one table to another, as Go's abi.SectionTable describes it.
function section(before: Model, after: Model) {
	const [old, now] = [sorted(before), sorted(after)];
	const removed = old.filter((id) => !after.has(id));
	const added = now.filter((id) => !before.has(id));
	const changed = now.filter((id) => before.has(id) && before.get(id) !== after.get(id));
	const written = [...added, ...changed];
	const words = [removed.length, added.length, changed.length, now.length];
	words.push(...[...removed, ...written].flatMap((id) => [Number(id & 0xffffffffn), Number(id >> 32n)]));
	words.push(...removed.map((id) => old.indexOf(id)), ...written.map((id) => now.indexOf(id)));
	words.push(...written.map((id) => after.get(id)?.owner ?? 0));
	words.length = padded(4 * words.length) / 4;
	words.push(...written.map((id) => after.get(id)?.weight ?? 0));
	return { reader: new Reader(Uint32Array.from(words).buffer), lists: { added, changed, removed } };
}

test("a table follows its sections, and a row stays the same object", () => {
	const random = new Random("table");
	const codec = struct<{ weight: number }>(4, { weight: [0, uint32] }, (from, at, old) =>
		Object.assign(old ?? {}, { weight: uint32.read(from, at) }),
	);
	const table = new Rows(codec);
	let model: Model = new Map();
	for (let step = 0; step < 2000; step++) {
		const next = new Map(model);
		for (let edits = random.below(12); edits > 0; edits--) {
			const id = (1n << 60n) + BigInt(random.below(30));
			if (random.below(3) === 0) next.delete(id);
			else next.set(id, { owner: random.below(3), weight: step });
		}
		const objects = new Map(table);
		const { reader, lists } = section(model, next);
		if (Object.values(lists).flat().length > 0) table.apply(reader);
		table.settle();
		model = next;

		assert.deepEqual({ added: table.added, changed: table.changed, removed: table.removed }, lists);
		assert.deepEqual(
			Array.from(table, ([id, { weight }]) => [id, { owner: table.owner(id), weight }]),
			sorted(model).map((id) => [id, model.get(id)]),
		);
		assert.deepEqual(
			Array.from(table.owned(2), ([id]) => id),
			sorted(model).filter((id) => model.get(id)?.owner === 2),
		);
		for (const [id, row] of objects) assert.equal(table.get(id), model.has(id) ? row : undefined);
	}
});
