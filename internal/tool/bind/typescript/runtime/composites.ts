// The codecs of strings, arrays, slices and structs.

import { type Codec, Mismatch, type Reader, type Writer } from "./buffers.ts";
import { mismatch, type Numeric } from "./scalars.ts";

// A string or a slice is the offset of its elements and their number, each a uint64.
const LINK_SIZE = 16;

const firstOf = (from: Reader, at: number) => from.start + from.view.getUint32(at, true);
const countOf = (from: Reader, at: number) => from.view.getUint32(at + 8, true);

function link(to: Writer, at: number, first: number, count: number): void {
	to.view.setUint32(at, first - to.start, true);
	to.view.setUint32(at + 8, count, true);
}

// Writes a part of a value, and adds its place to the path of a Mismatch.
function writePart<T>(to: Writer, at: number, codec: Codec<T>, value: unknown, place: string | number): void {
	try {
		if (value !== undefined) codec.write(to, at, value);
	} catch (thrown) {
		if (thrown instanceof Mismatch) thrown.path = (typeof place === "number" ? `[${place}]` : `.${place}`) + thrown.path;
		throw thrown;
	}
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Go's string, as UTF-8. */
export const string: Codec<string> = {
	size: LINK_SIZE,
	tail: true,
	read(from, at, old) {
		const first = firstOf(from, at);
		const count = countOf(from, at);
		return old?.length === count && isASCIIAt(from, first, old) ? old : decoder.decode(from.bytes.subarray(first, first + count));
	},
	write(to, at, value) {
		if (typeof value !== "string") throw mismatch(value, "a string");
		const bytes = encoder.encode(value);
		link(to, at, to.append(bytes), bytes.length);
	},
};

// Decoding costs far more than this, and a row that moves mostly keeps its name.
function isASCIIAt(from: Reader, at: number, text: string): boolean {
	for (let i = 0; i < text.length; i++) {
		const code = text.charCodeAt(i);
		if (code > 127 || code !== from.bytes[at + i]) return false;
	}
	return true;
}

/** The elements of an array or a slice, and the JavaScript type that holds them. */
export interface Elements<List> {
	readonly codec: Codec<unknown>;
	read(from: Reader, first: number, count: number, old?: List): List;
}

/** Elements in a plain array. */
export function plain<T>(codec: Codec<T>): Elements<T[]> {
	return {
		codec,
		read(from, first, count, list = []) {
			for (let i = 0; i < count; i++) list[i] = codec.read(from, first + i * codec.size, list[i]);
			list.length = count;
			return list;
		},
	};
}

// Fewer bytes than this are read sooner than two views of them are made.
const MIN_BULK = 128;

/** Elements in a typed array. */
export function typed<T, List extends ArrayBufferView & { length: number; [index: number]: T }>(codec: Numeric<T, List>): Elements<List> {
	return {
		codec,
		read(from, first, count, old) {
			const list = old?.length === count ? old : new codec.List(count);
			if (codec.verbatim && list.byteLength >= MIN_BULK) {
				new Uint8Array(list.buffer).set(from.bytes.subarray(first, first + list.byteLength));
			} else {
				for (let i = 0; i < count; i++) list[i] = codec.read(from, first + i * codec.size);
			}
			return list;
		},
	};
}

function listOf(value: unknown): ArrayLike<unknown> {
	if (Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView))) return value as ArrayLike<unknown>;
	throw mismatch(value, "an array");
}

function writeEach(to: Writer, first: number, codec: Codec<unknown>, list: ArrayLike<unknown>): void {
	for (let i = 0; i < list.length; i++) writePart(to, first + i * codec.size, codec, list[i], i);
}

/** Returns the codec of an array. */
export function array<List>(length: number, elements: Elements<List>): Codec<List> {
	return {
		size: length * elements.codec.size,
		tail: elements.codec.tail,
		read: (from, at, old) => elements.read(from, at, length, old),
		write(to, at, value) {
			const list = listOf(value);
			if (list.length > length) throw new Mismatch(`has ${list.length} elements: give at most ${length}`);
			writeEach(to, at, elements.codec, list);
		},
	};
}

/** Returns the codec of a slice. */
export function slice<List>(elements: Elements<List>): Codec<List> {
	return {
		size: LINK_SIZE,
		tail: true,
		read: (from, at, old) => elements.read(from, firstOf(from, at), countOf(from, at), old),
		write(to, at, value) {
			const list = listOf(value);
			const first = to.reserve(list.length * elements.codec.size);
			link(to, at, first, list.length);
			writeEach(to, first, elements.codec, list);
		},
	};
}

/** The offset and the codec of each field of a struct. */
export type Fields<T> = { readonly [Name in keyof T]: readonly [number, Codec<T[Name]>] };

/** Returns the codec of a struct. A game's own come with a generated read, which is several times faster than a loop over the fields. */
export function struct<T>(size: number, byName: Fields<T>, read?: Codec<T>["read"]): Codec<T> {
	const fields = Object.entries<readonly [number, Codec<unknown>]>(byName).map(([name, [offset, codec]]) => ({ name, offset, codec }));
	const readEach = (from: Reader, at: number): T => {
		const value: Record<string, unknown> = {};
		for (const field of fields) value[field.name] = field.codec.read(from, at + field.offset);
		return value as T;
	};
	return {
		size,
		tail: fields.some((field) => field.codec.tail),
		read: read ?? readEach,
		write(to, at, value) {
			if (typeof value !== "object" || value === null || Array.isArray(value)) throw mismatch(value, "an object");
			// An instance of a class, such as an engine's vector, has fields of its own.
			if (Object.getPrototypeOf(value) === Object.prototype) checkNames(value, byName);
			for (const { name, offset, codec } of fields) writePart(to, at + offset, codec, (value as Record<string, unknown>)[name], name);
		},
	};
}

// Throws a Mismatch if an object has a field that known lacks.
function checkNames(value: object, known: object): void {
	for (const name in value) {
		if (!Object.hasOwn(known, name)) throw new Mismatch(`has no field ${name}: it has ${Object.keys(known).join(", ") || "none"}`);
	}
}
