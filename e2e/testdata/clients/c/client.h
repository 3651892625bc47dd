/* What the files of the C client of everything share. */
#ifndef CLIENT_H
#define CLIENT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bindings' allocator counts its calls and its blocks, and fails once it has had allowed calls. */
typedef struct {
	long calls, blocks, allowed;
} allocations;
extern allocations heap;
void *counted_realloc(void *block, size_t size);
void counted_free(void *block);
#define ENTRAIN_REALLOC counted_realloc
#define ENTRAIN_FREE counted_free

#ifdef __cplusplus
}
#endif

#include "everything.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each of these ends the program with a report, unless it holds. */
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, ""))
#define OK(client, call) FAILS(client, call, ENTRAIN_OK, "")
#define FAILS(client, call, code, text) expect(__FILE__, __LINE__, #call, (client), (call), (code), (text))
void fail(const char *file, int line, const char *what, const char *detail) __attribute__((noreturn));
void expect(const char *file, int line, const char *call, const everything_client *c, entrain_code got, entrain_code want, const char *text);

/* Reports whether a string is some text, with a zero byte after it. */
bool is(entrain_string s, const char *text);

/* everything.Sample, and a check that a value is that. */
everything_kinds sample(void);
void check_sample(const everything_kinds *k);

/* Local matches, on a clock that each frame moves on by 10 ms. */
entrain_code frame(everything_client *c);
void frames(everything_client *c, int n);
int count_levels(everything_client *c, int n); /* runs n frames, and returns how many brought a level */
void begin(everything_client *c, entrain_mode mode, int bots);
const everything_walker *own_walker(const everything_client *c);

/* Matches on a server. This waits for a frame's time. */
void pause_for_a_frame(void);

/* The parts of the tour. */
void tour_constants(void);
void tour_play(entrain_mode mode);
void tour_tables(entrain_mode mode);
void tour_runs(void);
void tour_errors(void);
void tour_memory(void);

/* The commands that need a server. */
void play(const char *url);
void seats(const char *url);
void lobby(const char *url, const char *ticket);
void join(const char *url, const char *transport, const char *ticket, const char *root_cas);

#ifdef __cplusplus
}
#endif

#endif
