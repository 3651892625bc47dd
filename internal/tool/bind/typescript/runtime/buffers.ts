// Requests and replies: lists of sections, as Go's package abi describes them.

import { EntrainError } from "./error.ts";

const HEADER_SIZE = 8;

/** Rounds up to a multiple of 8. */
export function padded(size: number): number {
	return Math.ceil(size / 8) * 8;
}

/** Reads and writes one type, as Go's package flat lays it out. */
export interface Codec<T> {
	/** The bytes that a value takes, beside its tail. */
	readonly size: number;
	/** Whether it holds a string or a slice. */
	readonly tail: boolean;
	/** Returns the value at an address. It may write that into old, and return old. */
	read(from: Reader, at: number, old?: T): T;
	/** Writes a value, which is not undefined, over zeros. It throws a Mismatch if the type cannot hold it. */
	write(to: Writer, at: number, value: unknown): void;
}

/** A value that its type cannot hold. The message follows the path of its field. */
export class Mismatch extends Error {
	path = "";
}

/** Walks the sections of a reply. Addresses count from the start of the memory. */
export class Reader {
	readonly view: DataView;
	readonly bytes: Uint8Array;
	/** Where the value that is being read begins. Its strings and slices count from here. */
	start = 0;

	/** The present section's kind, its index, and the bounds of its body. */
	section = 0;
	index = 0;
	body = 0;
	end = 0;
	#limit = 0;

	constructor(memory: ArrayBuffer) {
		this.view = new DataView(memory);
		this.bytes = new Uint8Array(memory);
	}

	/** Goes to just before the first section of a reply. */
	open(at: number, size: number): this {
		this.end = at;
		this.#limit = at + size;
		return this;
	}

	/** Goes to the next section, and reports whether there is one. */
	next(): boolean {
		const header = padded(this.end);
		if (header >= this.#limit) return false;
		this.section = this.view.getUint16(header + 4, true);
		this.index = this.view.getUint16(header + 6, true);
		this.body = header + HEADER_SIZE;
		this.end = this.body + this.view.getUint32(header, true);
		return true;
	}

	/** Reads a whole value. */
	value<T>(codec: Codec<T>, at = this.body, old?: T): T {
		this.start = at;
		return codec.read(this, at, old);
	}

	/** Returns the section's body, which is valid until the next call of the library. */
	borrow(): Uint8Array {
		return this.bytes.subarray(this.body, this.end);
	}
}

/** Returns a type's zero value. */
export function zero<T>(codec: Codec<T>): T {
	return new Reader(new ArrayBuffer(codec.size)).value(codec);
}

/** Builds a request. */
export class Writer {
	bytes = new Uint8Array(4096);
	view = new DataView(this.bytes.buffer);
	length = 0;
	/** Where the section that is being written has its body. */
	start = 0;

	/** Empties the request. */
	reset(): this {
		this.length = 0;
		return this;
	}

	/** Appends zeros at a multiple of 8, and returns their address. It may replace bytes and view. */
	reserve(size: number): number {
		const at = padded(this.length);
		if (at + size > this.bytes.length) {
			const larger = new Uint8Array(2 * (at + size));
			larger.set(this.bytes);
			this.bytes = larger;
			this.view = new DataView(larger.buffer);
		}
		this.bytes.fill(0, this.length, at + size);
		this.length = at + size;
		return at;
	}

	/** Appends a section that has a value, and perhaps bytes after that. If the value is wrong it throws "invalid", and calls it by name. */
	add<T>(section: number, index: number, codec: Codec<T>, value: unknown, name: string, more?: Uint8Array): this {
		const header = this.reserve(HEADER_SIZE);
		this.start = this.reserve(codec.size);
		try {
			if (value !== undefined) codec.write(this, this.start, value);
		} catch (thrown) {
			throw thrown instanceof Mismatch ? new EntrainError("invalid", `entrain: ${name}${thrown.path} ${thrown.message}`) : thrown;
		}
		if (more) this.append(more);
		this.view.setUint32(header, this.length - this.start, true);
		this.view.setUint16(header + 4, section, true);
		this.view.setUint16(header + 6, index, true);
		return this;
	}

	/** Appends bytes at a multiple of 8, and returns their address. */
	append(data: Uint8Array): number {
		const at = this.reserve(data.length);
		this.bytes.set(data, at);
		return at;
	}
}
