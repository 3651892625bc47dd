// A player of quarry that draws nothing, for quarrybrowser.go. It runs to the middle of the map and
// fires, and posts how long each update took.

import { connect, WIDTH } from "./game/index.js";

const query = new URLSearchParams(location.search);

// The server's candidates get the port of the relay, which is the rough link.
const describe = RTCPeerConnection.prototype.setRemoteDescription;
RTCPeerConnection.prototype.setRemoteDescription = function (this: RTCPeerConnection, answer: RTCSessionDescriptionInit) {
	const sdp = answer.sdp?.replaceAll(/\d+ typ host/g, `${query.get("relay")} typ host`);
	return Reflect.apply(describe, this, [{ type: answer.type, sdp }]);
};

const client = await connect(`/?room=${query.get("room")}`, { transport: "webrtc", historyMs: Number(query.get("history")) });
const frames: number[] = [];
let soldiers = 0;
while (frames.length < Number(query.get("frames"))) {
	const now = await new Promise(requestAnimationFrame);
	const start = performance.now();
	client.update(now);
	if (client.status !== "playing") continue;
	frames.push(performance.now() - start);
	soldiers += client.view.soldiers.size;
	for (const [, { body }] of client.view.soldiers.owned(client.player)) {
		const [x, z] = [body.pos.x - WIDTH / 2, body.pos.z - WIDTH / 2];
		client.setInput({ yaw: Math.atan2(x, z), forward: Math.hypot(x, z) > 25 ? 1 : 0, right: 0.5, fire: now % 2000 < 800 });
	}
}
const body = JSON.stringify({ frames, soldiers: soldiers / frames.length, rttMs: client.stats().rttMs });
await fetch(`/result/${query.get("room")}`, { method: "POST", body });
