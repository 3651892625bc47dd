/* The rules' values, spelled out in C. */
#include <float.h>
#include <math.h>

#include "client.h"

static const char text[] = "\xef\xbb\xbfh\xc3\xa9\0l\xf0\x9f\x98\x80";

everything_kinds sample(void) {
	static const uint8_t bytes[] = {0, 255, 7};
	static const int64_t ints[] = {-1, 2000000000};
	static const entrain_id ids[] = {1, UINT64_MAX};
	static const everything_item items[] = {{{"axe", 3}, 1}, {{NULL, 0}, 65535}};
	static const everything_status hand[] = {EVERYTHING_RUNNING, EVERYTHING_IDLE};
	static const int32_t seven[] = {7}, rest[] = {8, -9};
	static const everything_int32_slice ragged[] = {{seven, 1}, {NULL, 0}, {rest, 2}};
	const everything_kinds k = {
		.bool_ = true, .int8 = INT8_MIN, .int16 = INT16_MIN, .int32 = INT32_MIN, .int64 = INT64_MIN + 1, .int_ = -9007199254740991,
		.uint8 = UINT8_MAX, .uint16 = UINT16_MAX, .uint32 = UINT32_MAX, .uint64 = UINT64_MAX, .uint = 9007199254740991,
		.float32 = 0.1F, .float64 = -3.141592653589793, .num = -5 * ENTRAIN_ONE - 1, .id = 0x8000000000000001, .player = 4000000000,
		.status = EVERYTHING_FALLEN, .vec = {EVERYTHING_HALF, -3 * ENTRAIN_ONE}, .promoted = 77,
		.text = {text, sizeof text - 1}, .bytes = {bytes, 3}, .floats = {1.5F, -2, FLT_MAX}, .flags = {false, true},
		.nums = {1, -ENTRAIN_ONE}, .ints = {ints, 2}, .ids = {ids, 2}, .grid = {{1, 2, 3}, {-4, -5, -6}}, .pairs = {{1, -2}, {3, -4}},
		.words = {entrain_text("one"), entrain_text("два")}, .items = {items, 2}, .hand = {hand, 2}, .ragged = {ragged, 3},
		.nameless = {10, 11}, .class_ = 1, .default_ = 2, .constructor = 3, .to_string = 4, .length = 5, .größe = 6, .error = {-7},
	};
	return k;
}

#define SAME(field) CHECK(k->field == want.field)
#define SAME_BYTES(field) CHECK(memcmp(k->field, want.field, sizeof want.field) == 0)
#define SAME_LIST(field) \
	CHECK(k->field.count == want.field.count && memcmp(k->field.data, want.field.data, want.field.count * sizeof *want.field.data) == 0)

void check_sample(const everything_kinds *k) {
	const everything_kinds want = sample();
	SAME(bool_), SAME(int8), SAME(int16), SAME(int32), SAME(int64), SAME(int_);
	SAME(uint8), SAME(uint16), SAME(uint32), SAME(uint64), SAME(uint), SAME(float32), SAME(float64);
	SAME(num), SAME(id), SAME(player), SAME(status), SAME(vec.x), SAME(vec.y), SAME(promoted);
	SAME(floats[0]), SAME(floats[1]), SAME(floats[2]), SAME_BYTES(flags), SAME_BYTES(nums), SAME_BYTES(grid), SAME_BYTES(pairs);
	SAME_LIST(text), SAME_LIST(bytes), SAME_LIST(ints), SAME_LIST(ids), SAME_LIST(hand);
	CHECK(k->text.data[k->text.count] == 0 && is(k->blank, "") && is(k->words[0], "one") && is(k->words[1], "два"));
	CHECK(k->items.count == 2 && is(k->items.data[0].name, "axe") && is(k->items.data[1].name, ""));
	SAME(items.data[0].count), SAME(items.data[1].count), SAME(none.count);
	SAME(ragged.count), SAME_LIST(ragged.data[0]), SAME(ragged.data[1].count), SAME_LIST(ragged.data[2]);
	SAME(nameless.a), SAME(nameless.b), SAME(class_), SAME(default_), SAME(constructor), SAME(to_string), SAME(length);
	SAME(größe), SAME(error.error);
}

void tour_constants(void) {
	const char steps[EVERYTHING_SPEED] = {0};
	CHECK(sizeof steps == 2 && -EVERYTHING_GRAVITY == 9.5 && EVERYTHING_FRIENDLY);
	CHECK(strcmp(EVERYTHING_MOTTO, "say \"héllo\"\n\\ ?" "?/ ${x} {y} */") == 0);
	CHECK(EVERYTHING_ALL_BITS == UINT64_MAX && EVERYTHING_FARTHEST_X == INT64_MIN && EVERYTHING_FALLEN == 2);
	CHECK(entrain_num_to_double(EVERYTHING_HALF) == 0.5 && entrain_num_from_double(-0.5) == -EVERYTHING_HALF);
	CHECK(entrain_num_from_double(1e30) == INT64_MAX && entrain_num_from_double(-1e30) == -INT64_MAX && entrain_num_from_double(NAN) == 0);
	CHECK(strcmp(EVERYTHING_GAME_NAME " " EVERYTHING_GAME_VERSION, "everything 1") == 0 && EVERYTHING_GAME_TICK_RATE == 60);
	CHECK(entrain_text(NULL).count == 0);
}
