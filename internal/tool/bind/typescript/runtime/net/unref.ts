// Node's WebSocket has no way to drop a connection. After close it waits for the server's answer without a time limit, and its
// TCP socket keeps the process alive meanwhile. So the socket is unreferenced, and a connection's timers keep the process alive.

import type { Socket } from "node:net";

let subscribed = false;

/** In Node, keeps the TCP sockets of later WebSockets that ask for subprotocol from holding the process. Only the first call counts. */
export function unrefSockets(subprotocol: string): void {
	if (subscribed) return;
	subscribed = true;
	// An import would have to be resolved by every bundler and browser.
	const channels = globalThis.process?.getBuiltinModule?.("node:diagnostics_channel");
	channels?.subscribe("undici:client:sendHeaders", (message) => {
		const { headers, socket } = message as { headers: string; socket: Socket };
		if (headers.toLowerCase().includes(`\r\nsec-websocket-protocol: ${subprotocol}\r\n`)) socket.unref();
	});
}
