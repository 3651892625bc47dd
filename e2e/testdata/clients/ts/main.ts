// The TypeScript client of everything, for Node. bind_rig_test.go describes its commands.

import { play } from "./play.ts";
import { tour } from "./tour.ts";
import { visit } from "./visit.ts";

const [command, url = ""] = process.argv.slice(2);
if (command === "play") {
	console.log(await play(url));
} else {
	await (command === "visit" ? visit(url) : tour());
	console.log("ok");
}
