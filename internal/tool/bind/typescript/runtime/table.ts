import type { ID, Player, Table } from "./api.js";
import { type Codec, padded, type Reader } from "./buffers.ts";

type Entry<Row> = [ID, Row];

// The size of the record that counts a section's rows.
const COUNTS_SIZE = 16;

/** A copy of one of the library's tables, which Table sections keep up to date. */
export class Rows<Row> implements Table<Row> {
	readonly added: ID[] = [];
	readonly changed: ID[] = [];
	readonly removed: ID[] = [];

	readonly #codec: Codec<Row>;
	readonly #entries: Entry<Row>[] = [];
	readonly #owners: Player[] = [];
	#applied = false;

	constructor(codec: Codec<Row>) {
		this.#codec = codec;
	}

	get size(): number {
		return this.#entries.length;
	}

	[Symbol.iterator](): Iterator<Entry<Row>> {
		return this.#entries.values();
	}

	get(id: ID): Row | undefined {
		return this.#entries[this.#find(id)]?.[1];
	}

	owner(id: ID): Player {
		return this.#owners[this.#find(id)] ?? 0;
	}

	*owned(player: Player): IterableIterator<Entry<Row>> {
		for (let i = this.#owners.indexOf(player); i >= 0; i = this.#owners.indexOf(player, i + 1)) yield this.#at(i);
	}

	#at(position: number): Entry<Row> {
		return this.#entries[position] as Entry<Row>;
	}

	// Returns a row's position, or the size if it is not there.
	#find(id: ID): number {
		let low = 0;
		for (let high = this.size; low < high; ) {
			const middle = (low + high) >>> 1;
			if (this.#at(middle)[0] < id) low = middle + 1;
			else high = middle;
		}
		return this.#entries[low]?.[0] === id ? low : this.size;
	}

	/** Takes in a Table section. */
	apply(from: Reader): void {
		const { view, body } = from;
		const removed = view.getUint32(body, true);
		const added = view.getUint32(body + 4, true);
		const changed = view.getUint32(body + 8, true);
		const listed = removed + added + changed;
		const ids = body + COUNTS_SIZE;
		const positions = ids + 8 * listed;
		const owners = positions + 4 * listed;

		this.#remove(view, positions, removed);
		this.#makeRoom(view, positions + 4 * removed, added);

		const codec = this.#codec;
		let at = padded(owners + 4 * (added + changed));
		for (let k = 0; k < added + changed; k++) {
			const position = view.getUint32(positions + 4 * (removed + k), true);
			let size = codec.size;
			if (codec.tail) {
				size = view.getUint32(at, true);
				at += 8;
			}
			from.start = at;
			if (k < added) {
				const id = view.getBigUint64(ids + 8 * (removed + k), true);
				this.#entries[position] = [id, codec.read(from, at)];
				this.added[k] = id;
			} else {
				const entry = this.#at(position);
				entry[1] = codec.read(from, at, entry[1]);
				this.changed[k - added] = entry[0];
			}
			this.#owners[position] = view.getUint32(owners + 4 * k, true);
			at += size;
		}
		this.#trim(added, changed, removed);
		this.#applied = true;
	}

	/** Ends a reply. If that had no section for this table, nothing has changed in it. */
	settle(): void {
		if (!this.#applied) this.#trim(0, 0, 0);
		this.#applied = false;
	}

	// The lists are written over and then cut, since an array that is emptied gives up its memory.
	#trim(added: number, changed: number, removed: number): void {
		if (this.added.length > added) this.added.length = added;
		if (this.changed.length > changed) this.changed.length = changed;
		if (this.removed.length > removed) this.removed.length = removed;
	}

	#move(to: number, from: number): void {
		this.#entries[to] = this.#at(from);
		this.#owners[to] = this.#owners[from] as Player;
	}

	#remove(view: DataView, positions: number, count: number): void {
		if (count === 0) return;
		const size = this.size;
		for (let k = 0; k < count; k++) {
			const gone = view.getUint32(positions + 4 * k, true);
			const next = k + 1 < count ? view.getUint32(positions + 4 * (k + 1), true) : size;
			this.removed[k] = this.#at(gone)[0];
			for (let i = gone + 1; i < next; i++) this.#move(i - k - 1, i);
		}
		this.#entries.length = size - count;
		this.#owners.length = size - count;
	}

	// Moves the rows up, so that the new ones' positions can be written over.
	#makeRoom(view: DataView, positions: number, count: number): void {
		let i = this.size + count - 1;
		for (let k = 0; k < count; k++) {
			this.#entries.push(VACANT as Entry<Row>);
			this.#owners.push(0);
		}
		for (let k = count; k > 0; k--, i--) {
			for (const vacant = view.getUint32(positions + 4 * (k - 1), true); i > vacant; i--) this.#move(i, i - k);
		}
	}
}

const VACANT: Entry<unknown> = [0n, undefined];
