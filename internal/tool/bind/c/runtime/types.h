/* The types that every game's structs are made of. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Stops the compiler unless a condition holds. */
#define ENTRAIN_RT_ASSERT(name, condition) typedef char name[(condition) ? 1 : -1] /* NOLINT(bugprone-macro-parentheses) */

ENTRAIN_RT_ASSERT(entrain_rt_needs_a_64_bit_target, sizeof(void *) == 8 && sizeof(size_t) == 8 && sizeof(bool) == 1);

/** Names a row, and is never reused in its table. No row has 0. */
typedef uint64_t entrain_id;

/** Names one stay in one seat, so it is never reused in a match. 0 is no player: the server, or a spectator. */
typedef uint32_t entrain_player;

/** A fixed.Num, which counts parts of ENTRAIN_ONE. */
typedef int64_t entrain_num;

/** 1 as an entrain_num. */
#define ENTRAIN_ONE ((entrain_num)1 << 32)

/**
 * Text, as count bytes. A zero byte follows those that come from an open client, and there may be others among them.
 * In any other text, and in a slice of any type, data may be NULL if count is 0.
 */
typedef struct entrain_string {
	const char *data;
	size_t count;
} entrain_string;

/** A slice of bytes. */
typedef struct entrain_bytes {
	const uint8_t *data;
	size_t count;
} entrain_bytes;

/** A slice of IDs. */
typedef struct entrain_ids {
	const entrain_id *data;
	size_t count;
} entrain_ids;

/** A slice of players. */
typedef struct entrain_players {
	const entrain_player *data;
	size_t count;
} entrain_players;

/** Returns the string that ends at the first zero byte, without a copy. NULL gives an empty one. */
static inline entrain_string entrain_text(const char *text) {
	entrain_string s = {text, text ? strlen(text) : 0};
	return s;
}

/** Returns the double that is nearest to a number. */
static inline double entrain_num_to_double(entrain_num n) {
	return (double)n / (double)ENTRAIN_ONE;
}

/** Converts a double as fixed.FromFloat does: toward zero, to the nearest limit if it is too large, and to 0 for NaN. */
static inline entrain_num entrain_num_from_double(double d) {
	const double parts = d * (double)ENTRAIN_ONE, limit = 9223372036854775808.0;
	if (parts > -limit && parts < limit) {
		return (entrain_num)parts;
	}
	if (parts > 0) {
		return INT64_MAX;
	}
	return parts < 0 ? -INT64_MAX : 0;
}

typedef enum entrain_rt_form {
	ENTRAIN_RT_PLAIN, /* holds no string or slice */
	ENTRAIN_RT_STRING,
	ENTRAIN_RT_SLICE,
	ENTRAIN_RT_ARRAY,
	ENTRAIN_RT_STRUCT
} entrain_rt_form;

/* Says where the strings and slices of a value are. */
typedef struct entrain_rt_layout {
	const char *name; /* in Go, for messages */
	entrain_rt_form form;
	size_t offset; /* in its struct */
	size_t size;
	size_t count;                          /* of an array's elements, or of a struct's fields that are not plain */
	const struct entrain_rt_layout *inner; /* the element, or those fields */
} entrain_rt_layout;
