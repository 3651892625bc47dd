// Random inputs for the tests. A seed repeats them.

import { createHash } from "node:crypto";

/** A stream of random values that depends only on its seed. */
export class Random {
	readonly #seed: string;
	#draws = 0;

	constructor(seed: string) {
		this.#seed = seed;
	}

	/** Returns length bytes. */
	bytes(length: number): Uint8Array<ArrayBuffer> {
		return new Uint8Array(
			createHash("shake128", { outputLength: length })
				.update(`${this.#seed} ${this.#draws++}`)
				.digest(),
		);
	}

	/** Returns a whole number from 0 to below limit. */
	below(limit: number): number {
		return new DataView(this.bytes(4).buffer).getUint32(0) % limit;
	}

	/** Returns one of items. */
	pick<T>(items: readonly T[]): T {
		return items[this.below(items.length)] as T;
	}

	/** Returns up to most of pieces, joined. */
	text(pieces: readonly string[], most: number): string {
		return Array.from({ length: this.below(most + 1) }, () => this.pick(pieces)).join("");
	}
}
