import assert from "node:assert/strict";
import { test } from "node:test";
import { MAX_PACKET } from "./conn.ts";
import { packMessage, splitMessage } from "./framing.ts";
import { Random } from "./testdata/random.ts";

function split(message: Uint8Array): { packets: Uint8Array[]; sound: boolean } {
	const packets: Uint8Array[] = [];
	const sound = splitMessage(new Uint8Array(message).buffer, (packet) => packets.push(packet));
	return { packets, sound };
}

test("a length is two big-endian bytes", () => {
	assert.deepEqual([...packMessage([Uint8Array.of(7), new Uint8Array(258)]).subarray(0, 5)], [0, 1, 7, 1, 2]);
});

test("a message holds no more than 16 of the largest packets", () => {
	const full = Array.from({ length: 16 }, () => new Uint8Array(MAX_PACKET));
	assert.equal(split(packMessage(full)).sound, true);
	assert.equal(split(packMessage([...full, Uint8Array.of(1)])).sound, false);
	assert.equal(split(packMessage([new Uint8Array(MAX_PACKET + 1)])).sound, false);
});

test("fuzz: packets come back, and a damaged message gives only packets that it holds", () => {
	const random = new Random("framing");
	let refused = 0;
	for (let i = 0; i < 3000; i++) {
		const packets = Array.from({ length: random.below(6) }, () => random.bytes(1 + random.below(random.pick([3, MAX_PACKET]))));
		const message = packMessage(packets);
		assert.deepEqual(split(message), { packets, sound: true });

		const damaged = message.slice(0, message.length - random.below(3));
		damaged[random.below(8)] = random.pick([0, 1, 4, 255]);
		const got = split(damaged);
		const repacked = packMessage(got.packets);
		assert.ok(got.packets.every((packet) => packet.length >= 1 && packet.length <= MAX_PACKET));
		assert.deepEqual(repacked, damaged.subarray(0, repacked.length));
		assert.equal(got.sound, repacked.length === damaged.length);
		if (!got.sound) refused++;
	}
	assert.ok(refused > 300 && refused < 2700, `${refused} were refused`);
});
