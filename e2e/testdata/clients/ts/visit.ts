import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { type Client, connect, type EntrainError, invitation, listRooms } from "everything";
import { fails, matching } from "./tour.ts";

async function until(clients: Client[], done: () => unknown): Promise<void> {
	for (const deadline = Date.now() + 30_000; !done(); await setTimeout(8)) {
		assert.ok(Date.now() < deadline, `still not ${done}`);
		for (const client of clients) client.update();
	}
}

/** Checks what needs a server: rooms, spectating, resuming and a refusal. */
export async function visit(url: string): Promise<void> {
	const first = await connect(`${url}?room=Porch`, { data: "Ann" });
	await until([first], () => first.view.banner === "welcome, Ann" && first.resume);
	const link = invitation(`${url}?ticket=secret&watch`, first.room);
	assert.equal(link, `${url}?room=porch`);

	const watcher = await connect(`${link}&watch`);
	await until([first, watcher], () => watcher.status === "playing");
	assert.deepEqual([watcher.player, watcher.resume, watcher.view.walkers.size], [0, "", 1]);
	fails("invalid", "spectator", () => watcher.send({ type: "Guess" }));
	assert.equal((await listRooms(url)).find((room) => room.name === "porch")?.players, 1);

	const second = await connect(link, { resume: first.resume });
	await until([second], () => second.status === "playing");
	assert.deepEqual([second.player, second.view.walkers.size], [first.player, 1]);
	await assert.rejects(
		until([first, second], () => false),
		matching("replaced", ""),
	);

	const lost = await connect(`${url}?code=ZZZZZZ`);
	await assert.rejects(
		until([lost], () => false),
		(thrown: EntrainError) => matching("refused", "")(thrown) && thrown.reason !== "" && thrown.reason !== thrown.message,
	);
	for (const client of [first, second, watcher, lost]) client.close();
}
