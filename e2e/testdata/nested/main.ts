// Plays a local match of the game nested, and prints what its view has.

import { playLocally } from "./bindings/local.js";

const client = await playLocally({ setup: "mill" });
client.setInput({ look: true });
for (let frame = 0; frame < 200; frame++) client.update(10 * frame);

const { open, locked, hands, vault, pitch, town, crates } = client.view;
let line = "";
for (const d of [open, locked, hands, vault, pitch, town.market]) {
	line += `${d.crates.size} ${d.carts.size} ${d.weight} ${Number(d.locked)}`;
	for (const [, crate] of d.crates) line += ` [${crate.cart} ${crate.trail.length} ${Math.floor(crate.trail[2] / 1000)}]`;
	line += "; ";
}
for (const [, crate] of crates) console.log(`${line}${town.name} ${crate.seen}`);
client.close();
