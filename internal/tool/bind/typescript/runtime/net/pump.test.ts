import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { MAX_PACKET } from "./conn.ts";
import { lost } from "./failure.ts";
import { Pump } from "./pump.ts";
import { mockClock } from "./testdata/platform.ts";

// Returns an open pump. Its socket notes the first byte of each packet, by batch.
function rig(t: TestContext, reliable: boolean) {
	const pass = mockClock(t);
	const socket = { held: 0, batches: [] as (number | undefined)[][] };
	const pump = new Pump({ name: "test", reliable, maxPacket: 0 });
	pump.start({ limit: 100, buffered: () => socket.held, write: (packets) => socket.batches.push(packets.map((packet) => packet[0])) });
	return { pass, socket, pump };
}

test("send copies, even a Buffer, and nothing leaves before flush", (t) => {
	const { socket, pump } = rig(t, true);
	const packet = Buffer.from([1]);
	pump.send(packet);
	packet[0] = 2;
	assert.deepEqual(socket.batches, []);
	pump.flush();
	assert.deepEqual(socket.batches, [[1]]);
});

test("a batch ends at 16 packets or at the buffer's limit", (t) => {
	const { socket, pump } = rig(t, true);
	for (const size of [...Array<number>(16).fill(1), 60, 60, 60]) pump.send(new Uint8Array(size));
	pump.flush();
	assert.deepEqual(
		socket.batches.map((batch) => batch.length),
		[16, 2, 1],
	);
});

test("each queue keeps its newest 256 packets, and none of a wrong size", (t) => {
	const { socket, pump } = rig(t, true);
	const numbered = Array.from({ length: 258 }, (_, i) => Uint8Array.of(i));
	for (const packet of [...numbered, new Uint8Array(), new Uint8Array(MAX_PACKET + 1)]) {
		pump.send(packet);
		pump.deliver(packet);
	}
	pump.flush();
	const want = numbered.slice(2).map((packet) => packet[0]);
	assert.deepEqual(socket.batches.flat(), want);
	assert.deepEqual(
		Array.from({ length: 257 }, () => pump.receive()?.data[0]),
		[...want, undefined],
	);
});

for (const [reliable, want] of [
	[true, [1, 2]],
	[false, [2]],
] as const) {
	test(`packets wait for a full buffer, and ${reliable ? "reliable ones are kept" : "unreliable ones go stale"}`, async (t) => {
		const { pass, socket, pump } = rig(t, reliable);
		socket.held = 101;
		for (const first of [1, 2]) {
			pump.send(Uint8Array.of(first));
			pump.flush();
			await pass(first === 1 ? 10 : 240);
		}
		assert.deepEqual(socket.batches, []);
		socket.held = 100;
		await pass(5);
		assert.deepEqual(socket.batches, [want]);
	});
}

test("flush does not wait for a timer, which a hidden tab delays", (t) => {
	const { socket, pump } = rig(t, false);
	socket.held = 101;
	pump.send(Uint8Array.of(1));
	pump.flush();
	socket.held = 0;
	pump.flush();
	assert.deepEqual(socket.batches, [[1]]);
});

test("close sends what is queued though the buffer is full, and wakes nobody", (t) => {
	const { socket, pump } = rig(t, true);
	pump.onWake = () => assert.fail("woken");
	socket.held = 101;
	pump.send(Uint8Array.of(1));
	pump.close();
	pump.send(Uint8Array.of(2));
	pump.flush();
	pump.close();
	assert.deepEqual(socket.batches, [[1]]);
	assert.equal(pump.failure?.kind, "closed");
});

test("the first failure stays, and earlier packets keep their arrival times", async (t) => {
	const { pass, pump } = rig(t, true);
	const wake = t.mock.fn();
	pump.onWake = wake;
	await pass(20);
	pump.deliver(Uint8Array.of(1));
	await pass(20);
	pump.fail(lost("first"));
	pump.deliver(Uint8Array.of(2));
	pump.fail(lost("second"));
	pump.close();
	assert.deepEqual([pump.receive(), pump.receive()], [{ data: Uint8Array.of(1), at: 20 }, undefined]);
	assert.deepEqual([pump.failure, wake.mock.callCount()], [lost("first"), 1]);
});
