import { type Client, connect, EntrainError } from "everything";
import { sample } from "./sample.ts";

/** Plays one match, in a page or in Node, and returns the report. */
export async function play(url: string): Promise<string> {
	const client = await connect(url);
	let walking = client.stats();
	let [asked, answered, finished] = [false, false, false];
	for (let frame = 0; ; frame++) {
		client.setInput({ dx: (Math.floor(frame / 20) % 3) - 1, dy: 1, jump: frame % 30 === 0 });
		if (hasEnded(client)) break;
		if (!asked && client.status === "playing") {
			asked = true;
			client.send({ type: "Echo", value: { kinds: sample } });
		}
		answered ||= client.events.some((e) => e.type === "Echoed" && e.value.same && e.cause === client.player);
		if (answered && !finished && client.view.clock >= 120) {
			finished = true;
			walking = client.stats();
			client.send({ type: "Finish" });
		}
		await new Promise((resolve) => setTimeout(resolve, 8));
	}
	client.close();
	const { view, player } = client;
	const mode = ["predicted", "delayed", "lockstep", "rollback"].indexOf(client.mode);
	const counts = `desyncs=${client.stats().desyncs} corrections=${walking.corrections} late=${walking.lateInputs}`;
	return [
		`player=${player} transport=${walking.transport} mode=${mode} ${counts}`,
		`clock ${view.clock}`,
		...Array.from(view.walkers, ([id, w]) => `walker ${id} ${view.walkers.owner(id)} ${Math.trunc(w.x)} ${Math.trunc(w.y)} ${w.jumps}`),
		...Array.from(view.boxes, ([id, b]) => `box ${id} ${view.boxes.owner(id)} ${b.kinds.uint64} ${b.kinds.items.length}`),
	].join("\n");
}

function hasEnded(client: Client): boolean {
	try {
		client.update();
		return false;
	} catch (thrown) {
		if (thrown instanceof EntrainError && thrown.code === "ended") return true;
		throw thrown;
	}
}
