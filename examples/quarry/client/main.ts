// Quarry, drawn with three.js. Run it with: entrain dev ./examples/quarry

import { Scene, Timer, Vector2, WebGLRenderer } from "three";
import { Actors } from "./actors";
import { Camera } from "./camera";
import { Aim, controls, readInput } from "./controls";
import { Effects } from "./effects";
import { DRIVER } from "./game";
import { openPage } from "./game/kit";
import { Hands } from "./hands";
import { hud, showHud } from "./hud";
import { HISTORY_MS, KillCam } from "./killcam";
import { owned } from "./rows";
import { Sky } from "./sky";
import { Terrain } from "./terrain";

const page = openPage({ controls });
const client = await page.join({ historyMs: HISTORY_MS });
const { view } = client;

const renderer = new WebGLRenderer({ antialias: devicePixelRatio < 2 });
page.field.append(renderer.domElement, hud);

const [aim, killCam, timer, size] = [new Aim(), new KillCam(), new Timer(), new Vector2()];
const [sky, terrain, actors, effects, hands] = [new Sky(), new Terrain(), new Actors(), new Effects(), new Hands()];
const camera = new Camera(terrain.voxels).add(hands);
const scene = new Scene().add(sky, terrain, actors, effects, camera);
scene.fog = sky.fog;

function input(): void {
	aim.turn(page, view, owned(view.soldiers, client.player), timer.update().getDelta());
	client.setInput(readInput(page, aim, client.tick));
}

function draw(): void {
	const [me, dt] = [owned(view.soldiers, client.player), timer.getDelta()];
	const replay = killCam.update(client, dt);
	const [world, events] = replay ? [replay.world, replay.events] : [view, client.events];
	const inside = replay || me?.seat === DRIVER ? undefined : me; // the soldier whose eyes these are

	if (replay) camera.watch(replay.killer, replay.victim);
	else camera.follow(me, aim, dt);
	camera.fit(page.width / page.height);
	hands.show(inside, camera.aspect, dt);
	terrain.update(client, camera.position);
	terrain.outline(inside, aim);
	sky.show(view.map, camera.position);
	actors.show(world, inside, me?.team, dt);
	for (const event of events) {
		const own = inside && event.type === "Shot" && event.cause === client.player;
		effects.play(event, view.map, own ? hands.fire() : undefined);
	}
	effects.update(terrain.voxels, dt);
	showHud(client, page, replay);

	if (renderer.getSize(size).x !== page.width || size.y !== page.height) {
		renderer.setDrawingBufferSize(page.width, page.height, Math.min(devicePixelRatio, 2));
	}
	renderer.render(scene, camera);
}

page.run(input, draw);
