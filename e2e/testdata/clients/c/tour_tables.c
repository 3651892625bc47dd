/* Rows that have strings come, change and go anywhere in a table. */
#include <stdio.h>

#include "client.h"

enum { MAX_BOXES = 200 };

/* A copy of a table that is made from its lists of changes alone. */
typedef struct {
	size_t count;
	entrain_id ids[MAX_BOXES];
	int32_t bumps[MAX_BOXES];
	int added_inside, removed_inside, changed;
} follower;

static size_t random_below(size_t n) {
	static uint32_t state = 1;
	state = state * 1664525 + 1013904223;
	return (state >> 8) % n;
}

static size_t place_of(const follower *f, entrain_id id) {
	size_t i = 0;
	while (i < f->count && f->ids[i] != id) {
		i++;
	}
	return i;
}

/* A box's text follows from its number, and their lengths differ. */
static void name_box(char text[32], int32_t number) {
	snprintf(text, 32, "box %.*d", (int)(number % 20) + 1, (int)number);
}

static void follow(follower *f, const everything_box_table *t) {
	for (size_t k = 0; k < t->removed.count; k++) {
		const size_t i = place_of(f, t->removed.data[k]);
		CHECK(i < f->count && !everything_box_get(t, f->ids[i]) && everything_box_owner(t, f->ids[i]) == 0);
		f->removed_inside += t->count > 0 && t->ids[0] < f->ids[i] && f->ids[i] < t->ids[t->count - 1];
		f->count--;
		f->ids[i] = f->ids[f->count];
		f->bumps[i] = f->bumps[f->count];
	}
	for (size_t k = 0; k < t->added.count; k++) {
		const everything_box *box = everything_box_get(t, t->added.data[k]);
		CHECK(box && place_of(f, t->added.data[k]) == f->count && f->count < MAX_BOXES);
		f->added_inside += t->ids[t->count - 1] > t->added.data[t->added.count - 1];
		f->ids[f->count] = t->added.data[k];
		f->bumps[f->count++] = box->bumps;
	}
	for (size_t k = 0; k < t->changed.count; k++) {
		const everything_box *box = everything_box_get(t, t->changed.data[k]);
		const size_t i = place_of(f, t->changed.data[k]);
		CHECK(box && i < f->count);
		f->changed += f->bumps[i] != box->bumps;
		f->bumps[i] = box->bumps;
	}
}

static void compare(const follower *f, const everything_box_table *t, entrain_player player) {
	const everything_box *owned = NULL;
	CHECK(f->count == t->count);
	for (size_t i = 0; i < t->count; i++) {
		const everything_box *box = &t->rows[i];
		const size_t k = place_of(f, t->ids[i]);
		char text[32];
		name_box(text, box->kinds.int32);
		CHECK(k < f->count && f->bumps[k] == box->bumps && is(box->kinds.text, text) && is(box->kinds.items.data[0].name, "axe"));
		CHECK(i == 0 || (t->ids[i - 1] < t->ids[i] && box[-1].kinds.int32 < box->kinds.int32));
		owned = everything_box_owned(t, player, owned);
		CHECK(owned == box && everything_box_get(t, t->ids[i]) == box && everything_box_owner(t, t->ids[i]) == player);
	}
	CHECK(!everything_box_owned(t, player, owned) && !everything_box_owned(t, player + 1, NULL));
}

static void meddle(everything_client *c, int32_t number) {
	const everything_box_table *t = &c->view.boxes;
	const size_t choice = random_below(4);
	if (choice < 2 || t->count == 0) {
		everything_echo echo = {sample()};
		char text[32];
		name_box(text, number);
		echo.kinds.int32 = number;
		echo.kinds.text = entrain_text(text);
		OK(c, everything_send_echo(c, &echo));
	} else if (choice == 2) {
		const everything_bump bump = {t->ids[random_below(t->count)], 3};
		OK(c, everything_send_bump(c, &bump));
	} else {
		const everything_drop drop = {t->ids[random_below(t->count)]};
		OK(c, everything_send_drop(c, &drop));
	}
}

void tour_tables(entrain_mode mode) {
	everything_client c = {0};
	follower now = {0}, then = {0};
	begin(&c, mode, 0);
	const int64_t first = c.view.clock;
	for (int32_t i = 0; i < 600; i++) {
		for (int32_t k = 0; i % 10 == 0 && i < 500 && k < 3; k++) {
			meddle(&c, i + k);
		}
		frames(&c, 1);
		follow(&now, &c.view.boxes);
		compare(&now, &c.view.boxes, c.state.player);
	}
	CHECK(now.count > 20 && now.removed_inside > 10 && now.changed > 10);

	/* Going back in time brings rows back into the middle, and many at once. */
	for (int i = 0; i < 50; i++) {
		const everything_world *past = NULL;
		OK(&c, everything_view_at(&c, (double)first + (double)random_below((size_t)(c.view.clock - first - 20)), &past));
		CHECK(past);
		follow(&then, &past->boxes);
		compare(&then, &past->boxes, c.state.player);
	}
	CHECK(then.added_inside > 0 && then.removed_inside > 10);
	OK(&c, everything_close(&c));
}
