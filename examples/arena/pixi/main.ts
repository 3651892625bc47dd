// The arena, drawn with PixiJS. Run it with: entrain dev ./examples/arena --client pixi

import { Application } from "pixi.js";
import { Controls } from "./controls";
import { Effects } from "./effects";
import { connect, EntrainError, HEIGHT, WIDTH } from "./game";
import { showNews, showScores, tell } from "./hud";
import { Layer } from "./layer";
import { FighterSprite, LevelSprite, MedkitSprite, RocketSprite } from "./sprites";

async function main(): Promise<void> {
	const app = new Application();
	await app.init({ width: WIDTH, height: HEIGHT, background: "#111828", antialias: true, resolution: devicePixelRatio });
	document.getElementById("stage")?.append(app.canvas);

	const client = await connect();
	const { view } = client;
	const controls = new Controls(app.canvas);
	const level = new LevelSprite();
	const layers = [
		new Layer(view.medkits, () => new MedkitSprite()),
		new Layer(view.rockets, () => new RocketSprite()),
		new Layer(view.fighters, (id, fighter) => new FighterSprite(fighter, view.fighters.owner(id) === client.player)),
	];
	const effects = new Effects(view.fighters);
	app.stage.addChild(level, ...layers, effects);

	app.ticker.add(() => {
		const now = performance.now();
		const [[, me] = []] = view.fighters.owned(client.player);
		try {
			client.setInput(me ? controls.read(me) : {});
			client.update(now);
		} catch (error) {
			if (!(error instanceof EntrainError)) throw error;
			tell(error.reason || error.message);
			client.close();
			app.stop();
			return;
		}
		level.show(view.walls);
		for (const layer of layers) layer.update();
		effects.update(client, now);
		showScores(client);
		showNews(client);
	});
}

main().catch((error) => tell(String(error)));
