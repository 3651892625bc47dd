// The TypeScript client of the game bound, which bind.go describes.

import { setTimeout } from "node:timers/promises";
import { connect, EntrainError } from "./game/index.js";

const client = await connect(process.argv[2]);

function positions(): number {
	let sum = 0;
	for (const [, mote] of client.view.motes) sum += mote.x + mote.y;
	for (const [, glider] of client.view.gliders) sum += glider.x + glider.y;
	return sum;
}

let sum = 0;
while (client.status !== "closed") {
	await setTimeout(16);
	const start = performance.now();
	try {
		client.update(start);
	} catch (thrown) {
		if (!(thrown instanceof EntrainError && thrown.code === "ended")) throw thrown;
	}
	sum = positions();
	console.log(Math.round((performance.now() - start) * 1e6));
}
let voxels = 0;
for (const [, chunk] of client.view.chunks) voxels += chunk.voxels.reduce((a, b) => a + b);
console.log(sum, voxels);
client.close();
