/* A steady frame allocates nothing, and any allocation may fail. */
#include <limits.h>

#include "client.h"

/* Makes each call that a game would make in a frame. */
static entrain_code busy_frame(everything_client *c) {
	const everything_input input = {.dx = 1};
	const everything_world *past = NULL;
	everything_commands pending;
	entrain_stats stats;
	entrain_seat seat;
	entrain_code code = everything_set_input(c, &input);
	code = code ? code : everything_get_pending(c, &pending);
	code = code ? code : frame(c);
	code = code ? code : everything_view_at(c, c->state.tick - 15, &past);
	code = code ? code : everything_get_stats(c, &stats);
	return code ? code : everything_get_seat(c, &seat);
}

static void steady_frames(void) {
	everything_client c = {0};
	begin(&c, ENTRAIN_MODE_PREDICTED, 200);
	OK(&c, everything_send_echo(&c, &(everything_echo){sample()}));
	long before = 0;
	for (int i = 0; i < 200; i++) {
		before = i == 100 ? heap.calls : before;
		OK(&c, busy_frame(&c));
	}
	CHECK(heap.calls == before && c.view.walkers.changed.count == 201);
	CHECK(c.view.walkers.count * sizeof(everything_walker) > 16384); /* so the first buffer was too short */
	for (size_t i = 0; i < c.view.walkers.count; i++) {
		const entrain_num x = c.view.walkers.rows[i].x;
		CHECK(c.view.walkers.owners[i] == c.state.player ? x > 0 : x < 0);
	}
	OK(&c, everything_close(&c));
}

/* Plays a short match, and reports whether the memory was enough. */
static bool play_on_a_budget(long allocations_allowed) {
	const entrain_local local = {.setup = {(const uint8_t *)"field", 5}};
	const entrain_options options = {.history_ms = 1000};
	const everything_echo echo = {sample()};
	everything_client c = {0};
	heap.allowed = heap.calls + allocations_allowed;
	entrain_code code = everything_open_local(&c, &local, &options);
	const bool opened = !code;
	for (int i = 0; i < 20 && !code; i++) { /* their events do not fit in the first buffer */
		code = everything_send_echo(&c, &echo);
	}
	const bool sent = !code;
	for (int i = 0; i < 100 && !code; i++) {
		code = busy_frame(&c);
	}
	CHECK(code ? heap.calls > heap.allowed : c.view.boxes.count == 20);
	FAILS(&c, code, code ? ENTRAIN_CODE_MEMORY : ENTRAIN_OK, "out of memory");
	heap.allowed = LONG_MAX;
	if (code && sent) {
		FAILS(&c, frame(&c), ENTRAIN_CODE_MEMORY, "out of memory");
		CHECK(c.state.status == ENTRAIN_STATUS_CLOSED && c.view.boxes.count == 0 && c.events.count == 0);
	} else if (opened) {
		frames(&c, 1);
	}
	FAILS(&c, everything_close(&c), opened ? ENTRAIN_OK : ENTRAIN_CODE_HANDLE, "not open");
	CHECK(heap.blocks == 0);
	return !code;
}

void tour_memory(void) {
	long allowed = 0;
	steady_frames();
	while (!play_on_a_budget(allowed)) {
		allowed++;
	}
	CHECK(allowed > 40);
}
