import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { RoomDialer } from "./dialer.ts";
import { FakePeer, FakeSocket, mockClass, mockClock, mockFetch } from "./testdata/platform.ts";

const hello = Uint8Array.of(9);

// Dials a.test, whose answer sends the client to b.test. A host in silent does not answer.
async function dial(t: TestContext, query = "") {
	const pass = mockClock(t);
	const silent = new Set<string>();
	const asked = mockFetch(t, (url) => {
		if (silent.has(url.host)) return undefined;
		return new Response(url.pathname.endsWith("/join") ? "entrain=1&route=r&url=https://b.test&webrtc=1" : "entrain=1&sdp=answer");
	});
	const peers = mockClass(t, "RTCPeerConnection", () => new FakePeer());
	const sockets = mockClass(t, "WebSocket", () => new FakeSocket());
	const dialer = new RoomDialer(`https://a.test/${query}`);
	const conn = dialer.dial(hello);
	t.after(() => conn.close());
	await pass(0);
	return { pass, silent, asked, peers, sockets, dialer, conn };
}

function only<T>(list: T[]): T {
	assert.equal(list.length, 1);
	return list[0] as T;
}

test("WebRTC is chosen at the server's first message, which is not lost", async (t) => {
	const { pass, asked, peers, sockets, conn } = await dial(t);
	const peer = only(peers);
	assert.deepEqual([asked[1]?.url.href, asked[1]?.body], ["https://b.test/entrain/webrtc?route=r", "entrain=1&sdp=offer&hello=%09"]);
	assert.equal(peer.remoteDescription?.sdp, "answer");
	conn.send(Uint8Array.of(1)); // it would be stale
	conn.flush();
	assert.equal(conn.name, "");

	const received: unknown[] = [];
	conn.onWake = () => received.push(conn.receive()?.data[0]);
	peer.channel.say([7]);
	await pass(0);
	peer.channel.say([8]);
	assert.deepEqual(received, [7, 8]);
	assert.deepEqual([conn.name, conn.reliable, conn.maxPacket, sockets.length], ["webrtc", false, 1120, 0]);
	assert.deepEqual(peer.channel.sent, ["!"]);
	peer.channel.say("?");
	assert.deepEqual(peer.channel.sent, ["!", "!"]);
});

for (const [state, waitMs] of [
	["checking", 1250],
	["connected", 6000],
	["completed", 6000],
] as const) {
	test(`WebSocket takes over after ${waitMs} ms if ICE is ${state}`, async (t) => {
		const { pass, peers, sockets, conn } = await dial(t);
		const peer = only(peers);
		peer.path(state);
		await pass(waitMs - 5);
		assert.deepEqual([peer.closed, sockets.length], [false, 0]);
		await pass(5);
		peer.channel.say("?"); // an answer would take a second seat
		only(sockets).open();
		assert.deepEqual([peer.closed, peer.channel.sent, only(sockets).sent, conn.name], [true, [], [hello], "ws"]);
	});
}

test("WebSocket takes over at once if ICE fails", async (t) => {
	const { pass, peers, conn } = await dial(t);
	only(peers).path("failed");
	await pass(0);
	assert.equal(conn.name, "ws");
});

test("WebRTC that was asked for has ten seconds, and no fallback", async (t) => {
	const { pass, peers, sockets, conn } = await dial(t, "?transport=webrtc");
	await pass(9995);
	assert.equal(conn.failure, undefined);
	await pass(5);
	assert.deepEqual(conn.failure, { kind: "lost", text: "webrtc: UDP does not reach the other end" });
	assert.deepEqual([only(peers).closed, sockets.length], [true, 0]);
});

for (const [transport, silenceMs] of [
	["webrtc", 5000],
	["ws", 10_000],
] as const) {
	test(`${transport} is lost after ${silenceMs} ms of silence`, async (t) => {
		const { pass, peers, sockets, conn } = await dial(t, `?transport=${transport}`);
		for (let i = 0; i < 4; i++) {
			if (transport === "ws") only(sockets).say([]);
			else only(peers).channel.say("?");
			await pass(silenceMs);
			assert.equal(conn.failure, undefined);
		}
		await pass(1000);
		assert.deepEqual(conn.failure, { kind: "lost", text: "transport: the other end has gone silent" });
		assert.ok(only<{ closed: boolean }>([...peers, ...sockets]).closed);
	});
}

for (const [leaveMs, closeMs] of [
	[20, 80],
	[345, 350],
] as const) {
	test(`WebRTC ends ${closeMs} ms after close if its last packets take ${leaveMs} ms`, async (t) => {
		const { pass, peers, conn } = await dial(t, "?transport=webrtc");
		const peer = only(peers);
		peer.channel.say("?");
		peer.channel.bufferedAmount = 1;
		conn.close();
		await pass(leaveMs);
		peer.channel.bufferedAmount = 0;
		await pass(closeMs - leaveMs - 5);
		assert.equal(peer.closed, false);
		await pass(5);
		assert.equal(peer.closed, true);
	});
}

test("a connection that is closed while it is choosing opens nothing more", async (t) => {
	const { pass, peers, sockets, conn } = await dial(t);
	conn.onWake = () => assert.fail("woken");
	conn.close();
	await pass(0);
	assert.equal(only(peers).closed, true);
	await pass(2000);
	assert.deepEqual([sockets.length, conn.failure?.kind], [0, "closed"]);
});

test("a connection that is closed just as WebRTC opens releases it", async (t) => {
	const { pass, peers, conn } = await dial(t);
	only(peers).channel.say("?");
	conn.close();
	await pass(0);
	assert.deepEqual([only(peers).closed, conn.failure?.kind], [true, "closed"]);
});

test("a resume gives the room's own node three seconds", async (t) => {
	const { pass, silent, asked, dialer } = await dial(t, "?quick=&transport=ws");
	silent.add("b.test");
	const again = dialer.dial(hello);
	t.after(() => again.close());
	await pass(2995);
	assert.equal(asked.length, 2);
	await pass(5);
	assert.deepEqual(
		asked.map(({ url, body }) => `${url} ${body}`),
		[
			"https://a.test/entrain/join?quick= entrain=1&hello=%09",
			"https://b.test/entrain/join?quick= entrain=1&route=r&hello=%09",
			"https://a.test/entrain/join?quick= entrain=1&route=r&hello=%09",
		],
	);
	assert.equal(again.name, "ws");
});

test("a resume goes on to the peers, past a proxy's error, and asks a silent node last the next time", async (t) => {
	const pass = mockClock(t);
	let down = false;
	const asked = mockFetch(t, ({ host }) => {
		if (!down) return new Response("entrain=1&route=r&url=https://b.test&peer=ftp://bad&peer=https://a.test&peer=https://c.test");
		if (host === "b.test") return undefined;
		return new Response("", { status: host === "a.test" ? 404 : 503 });
	});
	mockClass(t, "WebSocket", () => new FakeSocket());
	const dialer = new RoomDialer("https://a.test/");
	for (const waitMs of [0, 3000, 0]) {
		const conn = dialer.dial(hello);
		await pass(0);
		await pass(waitMs);
		conn.close();
		down = true;
	}
	assert.equal(asked.map(({ url }) => url.host[0]).join(""), "abacacb");
});

test("a platform without WebSocket is refused, and the client is woken", async (t) => {
	const { pass, dialer } = await dial(t, "?transport=ws");
	Reflect.set(globalThis, "WebSocket", undefined);
	const conn = dialer.dial(hello);
	const failures: unknown[] = [];
	conn.onWake = () => failures.push(conn.failure);
	await pass(0);
	assert.deepEqual(failures, [{ kind: "refused", text: "this platform has no WebSocket: use a browser, or Node 22 or later" }]);
});
