/* Every misuse gives an error that says why. */
#include <math.h>

#include "client.h"

static void refuse_all(everything_client *c, entrain_code code, const char *text) {
	const everything_input input = {0};
	const everything_world *past = NULL;
	everything_commands pending;
	entrain_stats stats;
	entrain_seat seat;
	FAILS(c, everything_set_input(c, &input), code, text);
	FAILS(c, everything_send_guess(c), code, text);
	FAILS(c, everything_update(c), code, text);
	FAILS(c, everything_update_at(c, 0), code, text);
	FAILS(c, everything_view_at(c, 0, &past), code, text);
	FAILS(c, everything_get_pending(c, &pending), code, text);
	FAILS(c, everything_get_stats(c, &stats), code, text);
	FAILS(c, everything_get_seat(c, &seat), code, text);
	FAILS(c, everything_close(c), code, text);
	CHECK(!past && pending.count == 0 && stats.frames == 0 && seat.resume.count == 0);
}

static void bad_clients(void) {
	everything_client c = {0}, copy;
	refuse_all(NULL, ENTRAIN_CODE_INVALID, "null");
	FAILS(NULL, everything_open_local(NULL, NULL, NULL), ENTRAIN_CODE_INVALID, "null");
	refuse_all(&c, ENTRAIN_CODE_HANDLE, "never opened");
	CHECK(!everything_box_get(&c.view.boxes, 1) && !everything_box_owned(&c.view.boxes, 0, NULL));
	CHECK(!everything_box_get(NULL, 1) && !everything_box_owned(NULL, 0, NULL) && everything_box_owner(NULL, 1) == 0);

	begin(&c, ENTRAIN_MODE_PREDICTED, 0);
	FAILS(&c, everything_open_local(&c, NULL, NULL), ENTRAIN_CODE_INVALID, "open already");
	copy = c;
	refuse_all(&copy, ENTRAIN_CODE_HANDLE, "copied");
	frames(&c, 1);
	OK(&c, everything_close(&c));
	CHECK(c.state.status == ENTRAIN_STATUS_CLOSED && c.view.walkers.count == 0 && c.setup.count == 0);
	refuse_all(&c, ENTRAIN_CODE_HANDLE, "closed");
	refuse_all(&copy, ENTRAIN_CODE_HANDLE, "copied");
}

static void bad_openings(void) {
	static const uint8_t data[800];
	everything_client c = {0};
	FAILS(&c, everything_open(&c, NULL, NULL), ENTRAIN_CODE_INVALID, "entrain_server is a null pointer");
	FAILS(&c, everything_open_local(&c, &(entrain_local){.mode = 9}, NULL), ENTRAIN_CODE_INVALID, "Mode");
	FAILS(&c, everything_open_local(&c, &(entrain_local){.bots = -1}, NULL), ENTRAIN_CODE_INVALID, "-1 bots");
	FAILS(&c, everything_open_local(&c, &(entrain_local){.name.count = 1}, NULL), ENTRAIN_CODE_INVALID, "Name has a count");
	FAILS(&c, everything_open_local(&c, NULL, &(entrain_options){.history_ms = -1}), ENTRAIN_CODE_INVALID, "history");
	FAILS(&c, everything_open_local(&c, NULL, &(entrain_options){.send_rate = -1}), ENTRAIN_CODE_INVALID, "SendRate");
	const entrain_options long_data = {.data = {data, sizeof data}};
	FAILS(&c, everything_open_local(&c, NULL, &long_data), ENTRAIN_CODE_INVALID, "768");
	const entrain_local no_level = {.setup = {(const uint8_t *)"void", 4}};
	CHECK(everything_open_local(&c, &no_level, NULL) && strstr(everything_last_error(&c)->message, "there is no such level"));
	CHECK(c.state.status == ENTRAIN_STATUS_CLOSED && heap.blocks == 0);

	OK(&c, everything_open(&c, &(entrain_server){.url = entrain_text("ftp://127.0.0.1/")}, NULL));
	FAILS(&c, everything_update_at(&c, 0), ENTRAIN_CODE_INVALID, "own clock");
	entrain_code code = ENTRAIN_OK;
	for (int i = 0; i < 1000 && !code; i++) {
		code = everything_update(&c);
		pause_for_a_frame();
	}
	FAILS(&c, code, ENTRAIN_CODE_REFUSED, "http://");
	OK(&c, everything_close(&c));
}

static void bad_arguments(everything_client *c) {
	everything_echo echo = {sample()};
	everything_input input = {0};
	void *volatile nowhere = NULL; /* which a compiler cannot warn of */
	FAILS(c, everything_set_input(c, NULL), ENTRAIN_CODE_INVALID, "Input is a null pointer");
	FAILS(c, everything_send_echo(c, NULL), ENTRAIN_CODE_INVALID, "Echo is a null pointer");
	FAILS(c, everything_view_at(c, 1, nowhere), ENTRAIN_CODE_INVALID, "null");
	FAILS(c, everything_get_pending(c, nowhere), ENTRAIN_CODE_INVALID, "null");
	FAILS(c, everything_get_stats(c, nowhere), ENTRAIN_CODE_INVALID, "null");
	FAILS(c, everything_get_seat(c, nowhere), ENTRAIN_CODE_INVALID, "null");
	FAILS(c, everything_send_bump(c, &(everything_bump){.by = 10}), ENTRAIN_CODE_INVALID, "By");
	FAILS(c, everything_send_travel(c, &(everything_travel){entrain_text("a setup that is too long")}), ENTRAIN_CODE_INVALID, "Setup");
	memset(&input.jump, 2, 1);
	FAILS(c, everything_set_input(c, &input), ENTRAIN_CODE_INVALID, "Jump is a bool");
	echo.kinds.ragged.count = SIZE_MAX / 2;
	FAILS(c, everything_send_echo(c, &echo), ENTRAIN_CODE_INVALID, "Kinds.Ragged has a count that");
	const everything_item nameless = {{NULL, 3}, 0};
	echo.kinds.items = (everything_item_slice){&nameless, 1};
	FAILS(c, everything_send_echo(c, &echo), ENTRAIN_CODE_INVALID, "Item.Name has a count, but its data is null");
}

/* A frame that fails repeats nothing of the one before it. */
static void bad_clock(everything_client *c) {
	OK(c, everything_set_input(c, &(everything_input){.dx = 1, .jump = true}));
	for (int i = 0; i < 100 && c->events.count == 0; i++) {
		frames(c, 1);
	}
	CHECK(c->events.count == 1 && c->view.walkers.changed.count == 1);
	FAILS(c, everything_update_at(c, NAN), ENTRAIN_CODE_INVALID, "NaN");
	CHECK(c->events.count == 0 && c->view.walkers.changed.count == 0 && c->view.walkers.count == 1);
}

static void too_many_commands(everything_client *c) {
	entrain_code code = ENTRAIN_OK;
	size_t sent = 0;
	for (; sent < 100000 && !code; sent += !code) {
		code = everything_send_drop(c, &(everything_drop){sent});
	}
	FAILS(c, code, ENTRAIN_CODE_BUSY, "commands");
	everything_commands pending;
	OK(c, everything_get_pending(c, &pending));
	CHECK(sent > 0 && pending.count == sent && pending.data[sent - 1].value.drop->box == sent - 1);
}

static void crash(entrain_mode mode) {
	everything_client c = {0};
	begin(&c, mode, 0);
	entrain_code code = everything_send_crash(&c);
	for (int i = 0; i < 300 && !code; i++) {
		code = frame(&c);
	}
	FAILS(&c, code, ENTRAIN_CODE_RULES, "crashed on purpose");
	OK(&c, everything_close(&c));
}

static void raw_calls(void) {
	struct {
		entrain_rt_abi_header build_header;
		uint64_t build;
	} request = {{8, ENTRAIN_RT_SECTION_BUILD, 0}, EVERYTHING_GAME_BUILD};
	char reply[4096], small[16];
	const int32_t handle = entrain_call(ENTRAIN_RT_CALL_OPEN, 0, &request, sizeof request, reply, sizeof reply);
	CHECK(handle > 0);
	CHECK(entrain_call(ENTRAIN_RT_CALL_STATS, handle, NULL, 0, small, sizeof small) == -ENTRAIN_RT_CODE_BUFFER && strlen(small) == 15);
	CHECK(entrain_call(ENTRAIN_RT_CALL_SEAT, handle, NULL, 0, reply, sizeof reply) == -ENTRAIN_RT_CODE_BUFFER && strstr(reply, "repeat"));
	CHECK(entrain_call(ENTRAIN_RT_CALL_REPEAT, handle, NULL, 0, reply, sizeof reply) > (int32_t)sizeof(entrain_stats));
	CHECK(entrain_call(ENTRAIN_RT_CALL_SEND, handle, NULL, 8, reply, sizeof reply) == -ENTRAIN_CODE_INVALID && strstr(reply, "null"));
	CHECK(entrain_call(ENTRAIN_RT_CALL_CLOSE, handle, NULL, 0, reply, sizeof reply) >= 0);
	CHECK(entrain_call(ENTRAIN_RT_CALL_VIEW, handle, NULL, 0, reply, sizeof reply) == -ENTRAIN_CODE_HANDLE && strstr(reply, "closed"));
}

static void long_messages(void) {
	char text[5] = "a";
	entrain_rt_append_text(text, sizeof text, "éé");
	CHECK(strcmp(text, "aé") == 0);
}

void tour_errors(void) {
	everything_client c = {0};
	bad_clients();
	bad_openings();
	begin(&c, ENTRAIN_MODE_PREDICTED, 0);
	bad_arguments(&c);
	bad_clock(&c);
	too_many_commands(&c);
	frames(&c, 10);
	OK(&c, everything_close(&c));
	for (entrain_mode mode = ENTRAIN_MODE_PREDICTED; mode <= ENTRAIN_MODE_ROLLBACK; mode++) {
		crash(mode);
	}
	raw_calls();
	long_messages();
}
