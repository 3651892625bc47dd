// Soldiers, trucks, lifts and grenades.

import { CanvasTexture, Group, type Object3D, Sprite, SpriteMaterial, SRGBColorSpace } from "three";
import { part } from "./boxes";
import { DRIVER, GUNNER, type ID, ON_FOOT, type Soldier, type Table, type Team, type Truck, type World } from "./game";
import { owned } from "./rows";
import { axle, deck, grenade, shapesOf } from "./shapes";

/** Keeps a model for each row of a table. It is given the view's table or the kill-cam's, so it goes by what is there. */
class Layer<Model extends Object3D> extends Group {
	readonly #models = new Map<ID, Model>();
	readonly #make: () => Model;

	constructor(make: () => Model) {
		super();
		this.#make = make;
	}

	show<Row>(table: Table<Row>, pose: (model: Model, row: Row, owner: number) => void): void {
		for (const [id, model] of this.#models) {
			if (table.get(id)) continue;
			this.remove(model);
			this.#models.delete(id);
		}
		for (const [id, row] of table) {
			const model = this.#models.get(id) ?? this.#make();
			if (!model.parent) this.add(model);
			this.#models.set(id, model);
			pose(model, row, table.owner(id));
		}
	}
}

export class Actors extends Group {
	readonly #soldiers = new Layer(() => new SoldierModel());
	readonly #trucks = new Layer(() => new TruckModel());
	readonly #lifts = new Layer(() => part(deck));
	readonly #grenades = new Layer(() => part(grenade));

	constructor() {
		super();
		this.add(this.#soldiers, this.#trucks, this.#lifts, this.#grenades);
	}

	/** Draws a world, but for the dead and the soldier that the camera is inside. One team's names show. */
	show(world: World, inside: Soldier | undefined, friends: Team | undefined, dt: number): void {
		this.#soldiers.show(world.soldiers, (model, soldier, owner) => {
			model.visible = soldier.health > 0 && soldier !== inside;
			model.pose(soldier, world.trucks.get(soldier.truck), dt);
			model.label(soldier.team === friends ? (owned(world.players, owner)?.name ?? "") : "");
		});
		this.#trucks.show(world.trucks, (model, truck) => model.pose(truck, dt));
		this.#lifts.show(world.lifts, (model, lift) => model.position.copy(lift.deck.center));
		this.#grenades.show(world.grenades, (model, { pos }) => {
			model.position.copy(pos);
			model.rotation.set(3 * pos.x, 0, 3 * pos.z); // it tumbles for as long as it moves
		});
	}
}

class SoldierModel extends Group {
	readonly #trunk = part(undefined);
	readonly #head = part(undefined, [0, 1.38, 0]);
	readonly #arms = part(undefined, [0, 1.28, 0]);
	readonly #legs = [part(undefined, [-0.14, 0.78, 0]), part(undefined, [0.14, 0.78, 0])];
	readonly #pen = Object.assign(document.createElement("canvas"), { width: 256, height: 40 }).getContext("2d") as CanvasRenderingContext2D;
	readonly #texture = Object.assign(new CanvasTexture(this.#pen.canvas), { colorSpace: SRGBColorSpace });
	readonly #tag = new Sprite(new SpriteMaterial({ map: this.#texture, depthTest: false, fog: false, sizeAttenuation: false }));
	#stride = 0;

	constructor() {
		super();
		this.#tag.position.y = 2;
		this.#tag.center.y = 0;
		this.#tag.scale.set(0.32, 0.05, 1);
		this.add(this.#trunk, this.#head, this.#arms, ...this.#legs, this.#tag);
		this.addEventListener("removed", () => this.#texture.dispose());
	}

	pose({ body, yaw, pitch, team, seat }: Soldier, truck: Truck | undefined, dt: number): void {
		const shapes = shapesOf(team);
		const speed = seat === ON_FOOT ? Math.hypot(body.vel.x, body.vel.z) : 0;
		this.#stride += 1.7 * speed * dt;
		this.position.copy(body.pos);
		this.rotation.y = truck && seat === DRIVER ? truck.heading : yaw;
		[this.#trunk.geometry, this.#head.geometry] = [shapes.trunk, shapes.head];
		this.#arms.geometry = seat === GUNNER ? shapes.turret : shapes.rifle;
		this.#arms.visible = seat !== DRIVER;
		[this.#head.rotation.x, this.#arms.rotation.x] = [pitch / 2, pitch];
		for (const [i, leg] of this.#legs.entries()) {
			leg.geometry = shapes.leg;
			leg.rotation.x = (Math.sin(this.#stride + i * Math.PI) * speed) / 8;
		}
	}

	label(name: string): void {
		this.#tag.visible = name !== "";
		if (name === this.name) return;
		this.name = name;
		const pen = this.#pen;
		pen.clearRect(0, 0, 256, 40);
		Object.assign(pen, { font: "bold 26px system-ui", textAlign: "center", fillStyle: "#fff", strokeStyle: "#000a", lineWidth: 4 });
		pen.strokeText(name, 128, 28, 248);
		pen.fillText(name, 128, 28, 248);
		this.#texture.needsUpdate = true;
	}
}

class TruckModel extends Group {
	readonly #hull = part(undefined);
	readonly #turret = part(undefined, [0, 2.2, 1]);
	readonly #axles = [-1.2, 1.2].map((z) => part(axle, [0, 0.5, z]));

	constructor() {
		super();
		this.add(this.#hull, this.#turret, ...this.#axles);
	}

	pose({ body, heading, speed, team, gunner }: Truck, dt: number): void {
		this.position.copy(body.pos);
		this.rotation.y = heading;
		[this.#hull.geometry, this.#turret.geometry] = [shapesOf(team).truck, shapesOf(team).turret];
		this.#turret.visible = gunner === 0; // or it is in the gunner's hands
		for (const { rotation } of this.#axles) rotation.x -= 2 * speed * dt;
	}
}
