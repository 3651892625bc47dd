import { BackSide, BoxGeometry, Fog, Group, MathUtils, Mesh, MeshBasicMaterial, ShaderChunk, Vector3 } from "three";
import { type Box, boxes } from "./boxes";
import { CHUNK_SIDE, type Map as Land, SIGHT_RADIUS, WIDTH } from "./game";

/** The direction of the sun. */
export const SUN = new Vector3(-0.45, 1, 0.62).normalize();

// The fog of three.js is one colour, and goes by depth. This one goes by distance, as the sight does, and has
// the colour of the sky in each direction. So a chunk arrives unseen, and the sky is just a box deep in the fog.
const fogged = (glsl: string) => `#ifdef USE_FOG\n${glsl}\n#endif`;
ShaderChunk.fog_pars_vertex = fogged("varying vec3 vRay;");
ShaderChunk.fog_vertex = fogged("vRay = mvPosition.xyz * mat3(viewMatrix);");
ShaderChunk.fog_pars_fragment = fogged("varying vec3 vRay; uniform vec3 fogColor; uniform float fogNear, fogFar;");
ShaderChunk.fog_fragment = fogged(`
	float away = length(vRay), glare = max(dot(vRay, vec3(${SUN.toArray()})) / away, 0.0);
	vec3 sky = mix(fogColor, vec3(0.22, 0.45, 0.85), 0.8 * max(vRay.y / away, 0.0)) + vec3(0.5, 0.4, 0.2) * pow(glare, 24.0);
	float haze = max(0.25 * away / fogFar, smoothstep(fogNear, fogFar, away));
	gl_FragColor.rgb = mix(gl_FragColor.rgb, sky, min(haze, 1.0));`);

/** The sky, its clouds, and a fog that ends where the nearest chunk that was not sent could begin. */
export class Sky extends Group {
	readonly fog = new Fog(0, 0.6 * SIGHT_RADIUS, SIGHT_RADIUS - 0.87 * CHUNK_SIDE);
	readonly #dome = new Mesh(new BoxGeometry(640, 640, 640), new MeshBasicMaterial({ side: BackSide }));

	constructor() {
		super();
		const random = (most: number) => most * MathUtils.seededRandom();
		const cloud = (): Box => [0xffffff, [14 + random(30), 3, 14 + random(30)], [random(400) - 200, 80 + random(20), random(400) - 200]];
		MathUtils.seededRandom(7);
		const clouds = new Mesh(
			boxes(...Array.from({ length: 36 }, cloud)),
			new MeshBasicMaterial({ fog: false, transparent: true, opacity: 0.45 }),
		);
		clouds.position.set(WIDTH / 2, 0, WIDTH / 2);
		this.#dome.renderOrder = 1; // last, so that only what shows of it is shaded
		this.add(this.#dome, clouds);
	}

	show({ sky }: Land, eye: Vector3): void {
		this.fog.color.setHex(sky || 0xa9c4e0); // in a queue there is no map yet
		this.#dome.position.copy(eye);
	}
}
