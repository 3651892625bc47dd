// What the page asks of the rules' rows.

import { Vector3 } from "three";
import { EYE_HEIGHT, type Soldier, type Table } from "./game";

/** Returns the one row that a player has in a table. */
export function owned<Row>(table: Table<Row>, player: number): Row | undefined {
	const [first] = table.owned(player);
	return first?.[1];
}

/** Returns where a soldier's shots start. */
export function eyeOf({ body: { pos } }: Soldier): Vector3 {
	return new Vector3(pos.x, pos.y + EYE_HEIGHT, pos.z);
}
