/* Checks, the allocator and the clocks. */
#define _POSIX_C_SOURCE 200809L
#include <limits.h>
#include <stdio.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

#include "client.h"

allocations heap = {0, 0, LONG_MAX};

void *counted_realloc(void *block, size_t size) {
	if (heap.calls++ >= heap.allowed) {
		return NULL;
	}
	heap.blocks += block == NULL;
	return realloc(block, size);
}

void counted_free(void *block) {
	heap.blocks--;
	free(block);
}

void fail(const char *file, int line, const char *what, const char *detail) {
	fprintf(stderr, "%s:%d: %s\n%s\n", file, line, what, detail);
	exit(1);
}

void expect(const char *file, int line, const char *call, const everything_client *c, entrain_code got, entrain_code want, const char *text) {
	const entrain_error *e = everything_last_error(c);
	if (got != want || (want && (e->code != want || !strstr(e->message, text) || !e->reason[0]))) {
		fprintf(stderr, "got code %d, want %d with \"%s\"\n", got, want, text);
		fail(file, line, call, e->message);
	}
}

bool is(entrain_string s, const char *text) {
	return s.count == strlen(text) && s.data && memcmp(s.data, text, s.count + 1) == 0;
}

entrain_code frame(everything_client *c) {
	static double ms;
	ms += 10;
	return everything_update_at(c, ms);
}

void frames(everything_client *c, int n) {
	for (int i = 0; i < n; i++) {
		OK(c, frame(c));
	}
}

int count_levels(everything_client *c, int n) {
	int levels = 0;
	for (int i = 0; i < n; i++) {
		frames(c, 1);
		levels += c->level_changed;
	}
	return levels;
}

void begin(everything_client *c, entrain_mode mode, int bots) {
	const entrain_local local = {.name = entrain_text("Ada"), .setup = {(const uint8_t *)"field", 5}, .seed = 1, .bots = bots, .mode = mode};
	const entrain_options options = {.history_ms = 20000};
	OK(c, everything_open_local(c, &local, &options));
	CHECK(c->state.status == ENTRAIN_STATUS_CONNECTING && c->state.player == 0);
	CHECK(c->view.walkers.count == 0 && is(c->view.banner, "") && is(c->view.level.name, ""));
	CHECK(!c->level_changed && count_levels(c, 100) == 1);
	CHECK(c->state.status == ENTRAIN_STATUS_PLAYING && c->state.mode == mode && c->state.progress == 1);
}

const everything_walker *own_walker(const everything_client *c) {
	const everything_walker *w = everything_walker_owned(&c->view.walkers, c->state.player, NULL);
	CHECK(w);
	return w;
}

void pause_for_a_frame(void) {
#ifdef _WIN32
	Sleep(8);
#else
	const struct timespec pause = {0, 8000000};
	nanosleep(&pause, NULL);
#endif
}
