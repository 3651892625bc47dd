import assert from "node:assert/strict";
import { test } from "node:test";
import { Call, Code } from "./abi.gen.ts";
import { type Exports, Library } from "./library.ts";

// Returns a module whose buffer is always in new memory, as Go's may be.
function moduleThat(answer: (call: number, reply: Uint8Array) => number): Exports {
	const memory = new WebAssembly.Memory({ initial: 1 });
	return {
		memory,
		entrain_buffer: (size) => memory.grow(Math.ceil(size / 65536)) * 65536,
		entrain_call: (call, _handle, _request, _requestSize, reply, size) => answer(call, new Uint8Array(memory.buffer, reply, size)),
	};
}

test("a reply that does not fit is asked for again, and read from the memory as it is by then", () => {
	const calls: number[] = [];
	const library = new Library(
		moduleThat((call, reply) => {
			calls.push(call);
			if (reply.length < 200_000) return -Code.buffer;
			reply.set([1, 0, 0, 0, 9, 0, 0, 0, 42]);
			return 16;
		}),
	);
	const reply = library.call(Call.update, 1);
	assert.deepEqual([calls, reply.next(), reply.section, [...reply.borrow()]], [[Call.update, Call.repeat, Call.repeat], true, 9, [42]]);
});

test("a failure has its code and its text", () => {
	const library = new Library(
		moduleThat((_call, reply) => {
			reply.set(new TextEncoder().encode("trop tôt\0old"));
			return -Code.busy;
		}),
	);
	assert.throws(() => library.call(Call.send, 1), { name: "EntrainError", code: "busy", message: "trop tôt" });
	assert.equal(library.crash, undefined);
});

test("a module that has trapped is not entered again", () => {
	let entered = 0;
	const library = new Library(
		moduleThat(() => {
			entered++;
			throw new RangeError("Maximum call stack size exceeded");
		}),
	);
	for (const call of [Call.update, Call.close]) assert.throws(() => library.call(call, 1), { code: "internal", message: /call stack/ });
	assert.equal(entered, 1);
});
