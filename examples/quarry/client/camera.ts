import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import type { Aim } from "./controls";
import { DRIVER, HEIGHT, type Soldier, WIDTH } from "./game";
import { eyeOf } from "./rows";
import type { Voxels } from "./voxels";

/** The camera: in a soldier's eye, behind a driver, or over a killer's shoulder. */
export class Camera extends PerspectiveCamera {
	readonly #voxels: Voxels;
	#height = 0; // of the eye, in the last frame
	#lag = 0; // how far the camera is behind that, after a step

	constructor(voxels: Voxels) {
		super(70, 1, 0.04, 600);
		this.#voxels = voxels;
	}

	/** Takes the screen's shape. Call it after follow or watch. */
	fit(aspect: number): void {
		[this.aspect, this.fov] = [aspect, aspect < 1 ? 95 : 70];
		this.updateProjectionMatrix();
	}

	/** Takes only the place from the view. A spectator, who has no soldier, hovers over the middle of the map. */
	follow(me: Soldier | undefined, aim: Aim, dt: number): void {
		const eye = me ? eyeOf(me) : new Vector3(WIDTH / 2, HEIGHT, WIDTH / 2);
		// A step is climbed in one tick, so ease it. But a shot starts at the eye, and there the camera must then be.
		const eased = me?.seat === DRIVER || (me?.body.grounded && !me.lift && me.busy === 0);
		this.#lag = eased ? MathUtils.clamp(this.#lag + this.#height - eye.y, -1, 1) * Math.exp(-20 * dt) : 0;
		this.#height = eye.y;
		this.position.copy(eye).y += this.#lag;
		this.rotation.copy(aim);
		this.zoom = 1;
		if (me?.seat === DRIVER) this.#slide(aim.ahead.multiplyScalar(-8).add({ x: 0, y: 1.8, z: 0 }));
	}

	/** Looks at a victim from behind the killer, or from above if there is none to show. */
	watch(killer: Soldier | undefined, victim: Soldier): void {
		const target = eyeOf(victim);
		this.position.copy(eyeOf(killer ?? victim));
		this.zoom = MathUtils.clamp(this.position.distanceTo(target) / 10, 1, 2.5);
		const back = killer ? eyeOf(killer).sub(target).normalize() : new Vector3(1, 0.7, 1);
		this.#slide(new Vector3(back.z, 0.5, -back.x).addScaledVector(back, 3 * this.zoom));
		this.lookAt(target);
	}

	// Moves as far along a path as the terrain allows.
	#slide(path: Vector3): void {
		const way = path.clone().normalize();
		const free = this.#voxels.cast(this.position, way, path.length())?.distance ?? path.length();
		this.position.addScaledVector(way, free - 0.2);
	}
}
