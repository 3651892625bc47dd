// The layout of a WebSocket message after the hello: zero or more packets, each after its length as two big-endian bytes.

import { MAX_PACKET } from "./conn.ts";
import { MAX_BATCH } from "./pump.ts";

const LENGTH_SIZE = 2;
const MAX_MESSAGE = MAX_BATCH * (LENGTH_SIZE + MAX_PACKET);

/** Returns the message that holds packets. */
export function packMessage(packets: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
	const message = new Uint8Array(packets.reduce((size, packet) => size + LENGTH_SIZE + packet.length, 0));
	const view = new DataView(message.buffer);
	let at = 0;
	for (const packet of packets) {
		view.setUint16(at, packet.length);
		message.set(packet, at + LENGTH_SIZE);
		at += LENGTH_SIZE + packet.length;
	}
	return message;
}

/** Calls deliver with a view of each packet, up to the first that is malformed. It reports whether all the message was sound. */
export function splitMessage(message: ArrayBuffer, deliver: (packet: Uint8Array) => void): boolean {
	if (message.byteLength > MAX_MESSAGE) return false;
	const view = new DataView(message);
	let at = 0;
	while (at + LENGTH_SIZE <= message.byteLength) {
		const length = view.getUint16(at);
		at += LENGTH_SIZE;
		if (length === 0 || length > MAX_PACKET || at + length > message.byteLength) return false;
		deliver(new Uint8Array(message, at, length));
		at += length;
	}
	return at === message.byteLength;
}
