// All that is not terrain is made of coloured boxes.

import { BoxGeometry, type BufferGeometry, Color, Float32BufferAttribute, Mesh, MeshBasicMaterial, type Vector3Tuple } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export type Box = readonly [colour: number, size: Vector3Tuple, center: Vector3Tuple];

const SHADES = [0.62, 0.62, 1, 0.35, 0.8, 0.8]; // of a box's right, left, top, bottom, back and front

export const painted = new MeshBasicMaterial({ vertexColors: true });

/** Joins boxes into one geometry, with their shading baked in. */
export function boxes(...parts: Box[]): BufferGeometry {
	const shaded = parts.map(([colour, size, center]) => {
		const tints = SHADES.flatMap((shade) => Array<number[]>(4).fill(new Color(colour).multiplyScalar(shade).toArray()));
		return new BoxGeometry(...size).translate(...center).setAttribute("color", new Float32BufferAttribute(tints.flat(), 3));
	});
	return mergeGeometries(shaded);
}

/** Returns a mesh that turns about a joint. */
export function part(geometry: BufferGeometry | undefined, joint: Vector3Tuple = [0, 0, 0]): Mesh {
	const mesh = new Mesh(geometry, painted);
	mesh.position.set(...joint);
	mesh.rotation.order = "YXZ";
	return mesh;
}
