import { Group, Mesh, MeshBasicMaterial, OctahedronGeometry, type Vector3 } from "three";
import { part } from "./boxes";
import { GUNNER, type Soldier } from "./game";
import { shapesOf } from "./shapes";

/** The player's own gun. It is so small, and so near the camera, that it never reaches into a wall. */
export class Hands extends Group {
	readonly #gun = part(undefined);
	readonly #flash = new Mesh(new OctahedronGeometry(0.11), new MeshBasicMaterial({ color: 0xffe9a0 }));
	#recoil = 0;
	#stride = 0;

	constructor() {
		super();
		this.add(this.#gun.add(this.#flash)).scale.setScalar(0.25);
	}

	show(me: Soldier | undefined, aspect: number, dt: number): void {
		this.visible = Boolean(me?.health);
		if (!me) return;
		const [{ vel, grounded }, mounted] = [me.body, me.seat === GUNNER];
		this.#stride += grounded ? 1.4 * Math.hypot(vel.x, vel.z) * dt : 0;
		this.#recoil *= Math.exp(-14 * dt);
		this.#gun.geometry = mounted ? shapesOf(me.team).turret : shapesOf(me.team).rifle;
		if (mounted) this.#gun.position.set(0, -0.48, -0.1);
		else if (aspect < 1) this.#gun.position.set(0.02, -0.42, 0);
		else this.#gun.position.set(0.22, -0.32, -0.2);
		this.#gun.position.add({ x: 0.012 * Math.sin(this.#stride / 2), y: 0.01 * Math.sin(this.#stride), z: 0.08 * this.#recoil });
		this.#gun.rotation.x = 0.05 * this.#recoil;
		this.#flash.position.set(mounted ? 0 : 0.12, 0.02, mounted ? -1.9 : -1.2);
		this.#flash.visible = this.#recoil > 0.5;
	}

	/** Kicks the gun, and returns where its muzzle seems to be. */
	fire(): Vector3 {
		this.#recoil = 1;
		this.#flash.visible = true;
		this.#flash.rotation.z = Math.random() * Math.PI;
		return this.localToWorld(this.#flash.position.clone().add(this.#gun.position).divide(this.scale));
	}
}
