// Packets over WebSocket. Every message is binary, and the client's first is its hello. It follows Go's transport/ws.

import { checkCleartext } from "./cleartext.ts";
import type { Conn, Failure } from "./conn.ts";
import { CLOSED, lost, messageOf, Refusal } from "./failure.ts";
import { packMessage, splitMessage } from "./framing.ts";
import { Pump } from "./pump.ts";
import { unrefSockets } from "./unref.ts";

const SUBPROTOCOL = "entrain.1";
const MAX_BUFFERED = 16 << 10;
// How long a client waits for any message.
const SERVER_SILENCE_MS = 10_000;
// How long a closed connection may spend on its last packets.
const LINGER_MS = 1000;

const STATUS_NORMAL = 1000;
const STATUS_GOING_AWAY = 1001;
const STATUS_ABNORMAL = 1006;

/** Returns a connection that is opening to an http or https url. It keeps hello, and throws a Refusal if it cannot even try. */
export function dialWebSocket(url: URL, hello: Uint8Array<ArrayBuffer>, insecure: boolean): Conn {
	checkCleartext(url, insecure);
	const socket = newSocket(url);
	const conn = new Pump({ name: "ws", reliable: true, maxPacket: 0 });
	const untilEnd = { signal: conn.signal };
	let opened = false;

	const open = () => {
		opened = true;
		socket.send(hello);
		conn.start({
			limit: MAX_BUFFERED,
			buffered: () => socket.bufferedAmount,
			write(packets) {
				// In any other state, "close" is about to say why.
				if (socket.readyState === socket.OPEN) socket.send(packMessage(packets));
			},
		});
	};
	socket.addEventListener("open", open, untilEnd);
	socket.addEventListener("message", (event) => takeMessage(conn, event.data), untilEnd);
	socket.addEventListener("close", (event) => conn.fail(closeFailure(url, event.code)), untilEnd);
	// Node 22 reports a failed handshake by this event alone.
	socket.addEventListener("error", () => opened || conn.fail(closeFailure(url, STATUS_ABNORMAL)), untilEnd);
	conn.watch(SERVER_SILENCE_MS);
	conn.onEnd(() => {
		if (conn.closedHere && socket.readyState === socket.OPEN) linger(socket);
		socket.close(STATUS_NORMAL);
	});
	return conn;
}

function newSocket(url: URL): WebSocket {
	if (typeof WebSocket === "undefined") throw new Refusal("this platform has no WebSocket: use a browser, or Node 22 or later");
	unrefSockets(SUBPROTOCOL);
	try {
		const socket = new WebSocket(url.href.replace(/^http/, "ws"), SUBPROTOCOL);
		socket.binaryType = "arraybuffer";
		return socket;
	} catch (thrown) {
		throw new Refusal(messageOf(thrown)); // such as ws:// from an https page
	}
}

function takeMessage(conn: Pump, data: ArrayBuffer | string): void {
	conn.heard();
	if (typeof data === "string" || !splitMessage(data, (packet) => conn.deliver(packet))) conn.fail(lost("ws: malformed message"));
	else if (data.byteLength > 0) conn.wake();
}

function closeFailure(url: URL, status: number): Failure {
	return status === STATUS_NORMAL || status === STATUS_GOING_AWAY ? CLOSED : lost(`ws: no connection to ${url.host} (status ${status})`);
}

// Keeps a Node process alive until the socket has closed, or for LINGER_MS.
function linger(socket: WebSocket): void {
	const timer = setTimeout(() => {}, LINGER_MS);
	socket.addEventListener("close", () => clearTimeout(timer));
}
