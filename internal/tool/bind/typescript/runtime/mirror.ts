import { Section } from "./abi.gen.ts";
import { type Codec, type Reader, zero } from "./buffers.ts";
import { Rows } from "./table.ts";

/** A member of the world: a value, a table of rows, or a struct that has members in turn. A slot is the index of its sections. */
export type Member =
	| { readonly slot: number; readonly value: Codec<unknown> }
	| { readonly slot: number; readonly rows: Codec<unknown> }
	| { readonly members: Members };

/** The members of the world or of a struct in it, by name. */
export type Members = Readonly<Record<string, Member>>;

/** A copy of one of the library's worlds. */
export class Mirror {
	/** An object with the world's members. */
	readonly world: object;
	/** The setup of its level. */
	setup: Uint8Array = new Uint8Array();

	readonly #slots: ((from: Reader) => void)[] = [];
	readonly #tables: Rows<unknown>[] = [];

	constructor(members: Members) {
		this.world = this.#build(members);
	}

	#build(members: Members): object {
		const holder: Record<string, unknown> = {};
		for (const [name, member] of Object.entries(members)) {
			if ("members" in member) {
				holder[name] = this.#build(member.members);
			} else if ("rows" in member) {
				const table = new Rows(member.rows);
				holder[name] = table;
				this.#tables.push(table);
				this.#slots[member.slot] = (from) => table.apply(from);
			} else {
				holder[name] = zero(member.value);
				this.#slots[member.slot] = (from) => {
					holder[name] = from.value(member.value, from.body, holder[name]);
				};
			}
		}
		return holder;
	}

	/** Takes in a section, if it is one of a world's. */
	take(from: Reader): void {
		if (from.section === Section.field || from.section === Section.table) this.#slots[from.index]?.(from);
		else if (from.section === Section.setup) this.setup = from.borrow().slice();
	}

	/** Ends a reply. */
	settle(): void {
		for (const table of this.#tables) table.settle();
	}
}
