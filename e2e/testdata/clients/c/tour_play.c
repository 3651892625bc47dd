/* One match from its start to its end. */
#include <math.h>

#include "client.h"

/* Runs a second's frames, and returns how many events of a type they had. */
static int count_events(everything_client *c, int type) {
	int n = 0;
	for (int i = 0; i < 100; i++) {
		frames(c, 1);
		for (size_t k = 0; k < c->events.count; k++) {
			n += c->events.data[k].type == type;
		}
	}
	return n;
}

static everything_event await_event(everything_client *c, const everything_events *list, int type) {
	for (int i = 0; i < 200 && list->count == 0; i++) {
		frames(c, 1);
	}
	CHECK(list->count == 1 && list->data[0].type == type && list->data[0].cause == c->state.player);
	return list->data[0];
}

static void check_start(const everything_client *c) {
	const everything_world *w = &c->view;
	const everything_lift *lift = everything_lift_get(&w->shaft.lifts, own_walker(c)->lift);
	CHECK(w->walkers.count == 3 && w->shaft.floors == 12 && w->clock > 0 && fabs(c->state.tick - (double)w->clock) < 10);
	CHECK(is(w->banner, "welcome, Ada") && own_walker(c)->gold == 50 && own_walker(c)->shade == 0.5F);
	const bool revealed = c->state.mode == ENTRAIN_MODE_LOCKSTEP || c->state.mode == ENTRAIN_MODE_ROLLBACK;
	CHECK(own_walker(c)->luck == (revealed ? 7 : 0) && w->seed == (revealed ? 99 : 0));
	CHECK(lift && lift->x == 3 * ENTRAIN_ONE && lift->y == 4 * ENTRAIN_ONE && everything_lift_owner(&w->shaft.lifts, 1) == 0);
	CHECK(is(w->level.name, "field") && w->level.heights.count == 5 && w->level.heights.data[4] == 'd' && is(w->spare.name, ""));
	CHECK(c->setup.count == 5 && memcmp(c->setup.data, "field", 5) == 0 && c->waiting.count == 0);
	for (size_t i = 0; i < w->walkers.count; i++) {
		CHECK(w->walkers.owners[i] == c->state.player ? w->walkers.rows[i].x == 0 : w->walkers.rows[i].x < 0);
	}
}

static void walk(everything_client *c) {
	everything_input in = {.dx = 1, .dy = -1, .aim = 90, .stick = {-ENTRAIN_ONE - 1, UINT64_MAX, 65535, {false, true}}};
	everything_input still = {0};
	OK(c, everything_set_input(c, &in));
	frames(c, 50);
	const everything_walker *w = own_walker(c);
	CHECK(w->x > 20 * ENTRAIN_ONE && w->y < -20 * ENTRAIN_ONE && w->facing == 90 && c->view.walkers.changed.count > 0);
	CHECK(w->stick.tilt == -ENTRAIN_ONE - 1 && w->stick.target == UINT64_MAX && w->stick.slot == 65535);
	CHECK(!w->stick.buttons[0] && w->stick.buttons[1]);

	in.jump = true; /* between two frames */
	OK(c, everything_set_input(c, &in));
	OK(c, everything_set_input(c, &still));
	const everything_event jumped = await_event(c, &c->events, EVERYTHING_EVENT_JUMPED);
	CHECK(jumped.value.jumped->count == 1 && jumped.id != 0 && fabs((double)jumped.tick - c->state.tick) < 10);
	OK(c, everything_set_input(c, &in)); /* and held */
	CHECK(count_events(c, EVERYTHING_EVENT_JUMPED) == 1 && own_walker(c)->jumps == 2);
	OK(c, everything_set_input(c, &still));
}

static void check_stats(everything_client *c) {
	entrain_stats stats;
	entrain_seat seat;
	OK(c, everything_get_stats(c, &stats));
	OK(c, everything_get_seat(c, &seat));
	CHECK(stats.corrections == 0 && stats.desyncs == 0 && is(stats.desync, "") && is(stats.transport, "local"));
	CHECK(stats.frames > 100 && stats.bytes_in > stats.packets_in && stats.packets_out > 0 && stats.speed == 1);
	CHECK(seat.resume.count == 32 && is(seat.room, ""));
}

static void echo(everything_client *c) {
	const everything_echo sent = {sample()};
	const everything_drop drop = {12345};
	everything_commands pending;
	OK(c, everything_send_echo(c, &sent));
	OK(c, everything_send_drop(c, &drop));
	OK(c, everything_get_pending(c, &pending));
	CHECK(pending.count == 2 && pending.data[0].type == EVERYTHING_COMMAND_ECHO && pending.data[1].type == EVERYTHING_COMMAND_DROP);
	const everything_event e = await_event(c, &c->events, EVERYTHING_EVENT_ECHOED);
	check_sample(&pending.data[0].value.echo->kinds); /* it outlasts updates */
	CHECK(pending.data[1].value.drop->box == 12345);

	entrain_stats stats;
	OK(c, everything_get_stats(c, &stats)); /* and an event outlasts other calls */
	OK(c, everything_send_drop(c, &drop));
	CHECK(e.value.echoed->same);
	check_sample(&e.value.echoed->kinds);

	CHECK(count_events(c, EVERYTHING_EVENT_ECHOED) == 0);
	OK(c, everything_get_pending(c, &pending));
	CHECK(pending.count == 0 && c->view.boxes.count == 1 && c->view.boxes.owners[0] == c->state.player);
	check_sample(&c->view.boxes.rows[0].kinds);
}

static void guess(everything_client *c) {
	OK(c, everything_send_guess(c));
	if (c->state.mode != ENTRAIN_MODE_PREDICTED) {
		CHECK(count_events(c, EVERYTHING_EVENT_IMAGINED) == 0);
		return;
	}
	const uint64_t id = await_event(c, &c->events, EVERYTHING_EVENT_IMAGINED).id;
	const everything_event retracted = await_event(c, &c->retracted, EVERYTHING_EVENT_IMAGINED);
	CHECK(retracted.id == id && retracted.value.imagined->number == 42);
	frames(c, 1);
	CHECK(c->retracted.count == 0);
}

static void look_back(everything_client *c) {
	const everything_world *past = NULL;
	const int64_t tick = c->view.clock - 30;
	OK(c, everything_view_at(c, (double)tick, &past));
	CHECK(past && past->clock <= tick && past->clock > tick - 3); /* there is a snapshot every 3 ticks */
	CHECK(past->walkers.added.count == 3 && is(past->level.name, "field"));
	check_sample(&past->boxes.rows[0].kinds);
	const int64_t shown = past->clock;
	OK(c, everything_view_at(c, (double)tick + 6, &past));
	CHECK(past && past->clock == shown + 6 && past->walkers.count == 3 && past->walkers.added.count == 0 && c->view.clock == tick + 30);
	OK(c, everything_view_at(c, 1e9, &past));
	CHECK(!past);
	OK(c, everything_view_at(c, NAN, &past));
	CHECK(!past);
}

static void travel(everything_client *c) {
	const everything_travel to = {entrain_text("cave")};
	OK(c, everything_send_travel(c, &to));
	CHECK(count_levels(c, 200) == 1);
	CHECK(c->state.status == ENTRAIN_STATUS_PLAYING && c->setup.count == 4 && memcmp(c->setup.data, "cave", 4) == 0);
	CHECK(is(c->view.level.name, "cave") && c->view.level.heights.count == 4 && c->view.level.heights.data[0] == 'c');
	CHECK(is(c->view.spare.name, "spare"));
}

static void finish(everything_client *c) {
	entrain_code code = everything_send_finish(c);
	for (int i = 0; i < 300 && !code; i++) {
		code = frame(c);
	}
	FAILS(c, code, ENTRAIN_CODE_ENDED, "ended");
	FAILS(c, frame(c), ENTRAIN_CODE_ENDED, "ended");
	FAILS(c, everything_send_finish(c), ENTRAIN_CODE_ENDED, "ended");
	CHECK(c->state.status == ENTRAIN_STATUS_CLOSED && own_walker(c)->done);
}

void tour_play(entrain_mode mode) {
	everything_client c = {0};
	begin(&c, mode, 2);
	check_start(&c);
	walk(&c);
	echo(&c);
	check_stats(&c);
	guess(&c);
	look_back(&c);
	travel(&c);
	OK(&c, everything_close(&c));

	begin(&c, mode, 0); /* since bots never finish */
	finish(&c);
	OK(&c, everything_close(&c));
}
