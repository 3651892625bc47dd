// Lets a test work the TypeScript client's connections from outside, by the functions that main.go has for Go's.

import type { Conn } from "../../../../internal/tool/bind/typescript/runtime/net/conn.ts";
import { type DialOptions, RoomDialer } from "../../../../internal/tool/bind/typescript/runtime/net/dialer.ts";
import { invitation, listKinds, listRooms } from "../../../../internal/tool/bind/typescript/runtime/net/rooms.ts";

const dialers: RoomDialer[] = [];
const conns: Conn[] = [];

const fromHex = (text: string) => Uint8Array.from(text.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
const toHex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

function numbered<T>(list: T[], number: number): T {
	const item = list[number];
	if (item === undefined) throw new Error(`nothing has the number ${number}`);
	return item;
}

const bridge = {
	failure: "",
	invitation,
	listKinds,
	listRooms,

	dialer: (url: string, transport: DialOptions["transport"], insecure: boolean) =>
		dialers.push(new RoomDialer(url, { transport, insecure })) - 1,

	room: (dialer: number) => numbered(dialers, dialer).room,

	dial(dialer: number, hexHello: string) {
		const hello = fromHex(hexHello);
		conns.push(numbered(dialers, dialer).dial(hello));
		hello.fill(0); // dial must have copied it
		return conns.length - 1;
	},

	exchange(number: number, hexPackets: string, close: boolean) {
		const conn = numbered(conns, number);
		for (const packet of hexPackets.split(" ").map(fromHex)) {
			conn.send(packet);
			packet.fill(0); // send must have copied it
		}
		if (close) conn.close();
		else conn.flush();
		const packets: string[] = [];
		for (let arrival = conn.receive(); arrival; arrival = conn.receive()) packets.push(toHex(arrival.data));
		const { name, reliable, maxPacket, failure } = conn;
		const ending = failure && { closed: { Closed: true }, refused: { Refused: failure.text }, lost: { Error: failure.text } }[failure.kind];
		return { Packets: packets, Name: name, Reliable: reliable, MaxPacket: maxPacket, ...ending };
	},

	echo(url: string) {
		const conn = new RoomDialer(url).dial(new Uint8Array());
		conn.onWake = () => {
			for (let arrival = conn.receive(); arrival; arrival = conn.receive()) conn.send(arrival.data.subarray(0, 60));
			conn.flush();
			if (conn.failure) bridge.failure = conn.failure.text;
		};
	},
};

Object.assign(globalThis, { bridgeTypeScript: bridge });
