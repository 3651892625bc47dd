// The codecs of booleans and numbers, named after Go's types.

import { type Codec, Mismatch } from "./buffers.ts";

const TWO_32 = 2 ** 32;

/** The constructor of a typed array. */
export interface TypedArrayOf<List> {
	new (length: number): List;
}

/** The codec of a number, with the typed array that holds several. */
export interface Numeric<T, List> extends Codec<T> {
	readonly List: TypedArrayOf<List>;
	/** Whether that array has the same bytes as Go's. */
	readonly verbatim: boolean;
}

/** Returns the error for a value that is not what a type needs. */
export function mismatch(value: unknown, wanted: string): Mismatch {
	return new Mismatch(`is ${describe(value)}: give ${wanted}`);
}

function describe(value: unknown): string {
	if (typeof value === "bigint") return `${value}n`;
	if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
	if (typeof value === "function") return "a function";
	if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
	return String(value);
}

function numeric<T, List>(
	size: number,
	List: TypedArrayOf<List>,
	range: { wanted: string; has(value: unknown): value is T },
	get: (view: DataView, at: number) => T,
	set: (view: DataView, at: number, value: T) => void,
	verbatim = true,
): Numeric<T, List> {
	return {
		size,
		tail: false,
		List,
		verbatim,
		read: (from, at) => get(from.view, at),
		write(to, at, value) {
			if (!range.has(value)) throw mismatch(value, range.wanted);
			set(to.view, at, value);
		},
	};
}

const whole = (min: number, max: number) => ({
	wanted: `a whole number from ${min} to ${max}`,
	has: (value: unknown): value is number => typeof value === "number" && Number.isInteger(value) && value >= min && value <= max,
});

const big = (min: bigint, max: bigint) => ({
	wanted: `a bigint from ${min}n to ${max}n`,
	has: (value: unknown): value is bigint => typeof value === "bigint" && value >= min && value <= max,
});

const below = (limit: number, wanted: string) => ({
	wanted,
	has: (value: unknown): value is number => typeof value === "number" && Math.abs(value) < limit,
});

// Writes a whole number that a double holds.
function setWide(view: DataView, at: number, value: number): void {
	const high = Math.floor(value / TWO_32);
	view.setUint32(at, value - high * TWO_32, true);
	view.setInt32(at + 4, high, true);
}

/** Go's bool. */
export const bool: Codec<boolean> = {
	size: 1,
	tail: false,
	read: (from, at) => from.view.getUint8(at) !== 0,
	write(to, at, value) {
		if (typeof value !== "boolean") throw mismatch(value, "true or false");
		to.view.setUint8(at, Number(value));
	},
};

// biome-ignore-start format: a table

/** Go's numbers that JavaScript has too. */
export const int8 = numeric(
	1,
	Int8Array,
	whole(-128, 127),
	(v, at) => v.getInt8(at),
	(v, at, x) => v.setInt8(at, x),
);
export const int16 = numeric(
	2,
	Int16Array,
	whole(-32768, 32767),
	(v, at) => v.getInt16(at, true),
	(v, at, x) => v.setInt16(at, x, true),
);
export const int32 = numeric(
	4,
	Int32Array,
	whole(-(2 ** 31), 2 ** 31 - 1),
	(v, at) => v.getInt32(at, true),
	(v, at, x) => v.setInt32(at, x, true),
);
export const int64 = numeric(
	8,
	BigInt64Array,
	big(-(2n ** 63n), 2n ** 63n - 1n),
	(v, at) => v.getBigInt64(at, true),
	(v, at, x) => v.setBigInt64(at, x, true),
);
export const uint8 = numeric(
	1,
	Uint8Array,
	whole(0, 255),
	(v, at) => v.getUint8(at),
	(v, at, x) => v.setUint8(at, x),
);
export const uint16 = numeric(
	2,
	Uint16Array,
	whole(0, 65535),
	(v, at) => v.getUint16(at, true),
	(v, at, x) => v.setUint16(at, x, true),
);
export const uint32 = numeric(
	4,
	Uint32Array,
	whole(0, TWO_32 - 1),
	(v, at) => v.getUint32(at, true),
	(v, at, x) => v.setUint32(at, x, true),
);
export const uint64 = numeric(
	8,
	BigUint64Array,
	big(0n, 2n ** 64n - 1n),
	(v, at) => v.getBigUint64(at, true),
	(v, at, x) => v.setBigUint64(at, x, true),
);
export const float32 = numeric(
	4,
	Float32Array,
	below(2 ** 128 - 2 ** 103, "a finite number that fits a float32"),
	(v, at) => v.getFloat32(at, true),
	(v, at, x) => v.setFloat32(at, x, true),
);
export const float64 = numeric(
	8,
	Float64Array,
	below(Infinity, "a finite number"),
	(v, at) => v.getFloat64(at, true),
	(v, at, x) => v.setFloat64(at, x, true),
);

// biome-ignore-end format: a table

/** Go's int. Beyond 2⁵³ it reads as the nearest number. */
export const int = numeric(
	8,
	Float64Array,
	whole(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
	(view, at) => view.getInt32(at + 4, true) * TWO_32 + view.getUint32(at, true),
	setWide,
	false,
);

/** Go's uint. Beyond 2⁵³ it reads as the nearest number. */
export const uint = numeric(
	8,
	Float64Array,
	whole(0, Number.MAX_SAFE_INTEGER),
	(view, at) => view.getUint32(at + 4, true) * TWO_32 + view.getUint32(at, true),
	setWide,
	false,
);

/** fixed.Num, converted as its Float and FromFloat do. */
export const num = numeric(
	8,
	Float64Array,
	below(2 ** 31, "a number between -2147483648 and 2147483648"),
	(view, at) => view.getInt32(at + 4, true) + view.getUint32(at, true) / TWO_32,
	(view, at, value) => setWide(view, at, Math.trunc(value * TWO_32)),
	false,
);

/** Returns the codec of a byte whose values have names. */
export function enumeration<Name extends string>(values: Readonly<Record<Name, number>>): Codec<Name> & { nameOf(value: number): Name } {
	const names = new Map(Object.entries<number>(values).map(([name, value]) => [value, name as Name]));
	const nameOf = (value: number) => names.get(value) as Name; // the library is of the same build
	return {
		size: 1,
		tail: false,
		nameOf,
		read: (from, at) => nameOf(from.view.getUint8(at)),
		write(to, at, value) {
			if (typeof value !== "string" || !Object.hasOwn(values, value)) throw mismatch(value, `one of ${[...names.values()].join(", ")}`);
			to.view.setUint8(at, values[value as Name]);
		},
	};
}
