import { Container } from "pixi.js";
import type { ID, Table } from "./game";

/** The picture of one row. */
export interface Sprite<Row> extends Container {
	show(row: Row): void;
}

/** Keeps a sprite for each row of a table. It touches only those whose rows have changed. */
export class Layer<Row> extends Container {
	readonly #table: Table<Row>;
	readonly #make: (id: ID, row: Row) => Sprite<Row>;
	readonly #sprites = new Map<ID, Sprite<Row>>();

	constructor(table: Table<Row>, make: (id: ID, row: Row) => Sprite<Row>) {
		super();
		this.#table = table;
		this.#make = make;
	}

	/** Follows the table. Call it after every update of the client. */
	update(): void {
		for (const id of this.#table.removed) {
			this.#sprites.get(id)?.destroy({ children: true });
			this.#sprites.delete(id);
		}
		for (const id of [...this.#table.added, ...this.#table.changed]) {
			const row = this.#table.get(id) as Row;
			const sprite = this.#sprites.get(id) ?? this.addChild(this.#make(id, row));
			this.#sprites.set(id, sprite);
			sprite.show(row);
		}
	}
}
