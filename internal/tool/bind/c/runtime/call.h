/* A client's private state, and how it calls the library. */
#pragma once

#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif
/** The library's only function, which the game's header calls. A game has no need to. It returns a size, a handle, or the negative of a code. */
int32_t entrain_call(int32_t call, int32_t handle, const void *in, int32_t in_size, void *out, int32_t out_size);
#ifdef __cplusplus
}
#endif

/* A client's buffers. Each call has its own, so that what it gave out lasts until it is made again. */
enum {
	ENTRAIN_RT_REQUEST,
	ENTRAIN_RT_EMPTY_REPLY,
	ENTRAIN_RT_FRAME_REPLY,
	ENTRAIN_RT_PAST_REPLY,
	ENTRAIN_RT_PENDING_REPLY,
	ENTRAIN_RT_STATS_REPLY,
	ENTRAIN_RT_SEAT_REPLY,
	ENTRAIN_RT_SETUP,
	ENTRAIN_RT_EVENTS,
	ENTRAIN_RT_RETRACTED,
	ENTRAIN_RT_PENDING,
	ENTRAIN_RT_PAST_WORLD,
	ENTRAIN_RT_BUFFERS
};

/* The first member of every game's client. */
typedef struct entrain_rt_client {
	const void *self; /* its own address, while it is open */
	uint64_t build;
	int32_t handle;
	bool starved; /* it lost a reply for want of memory, and is out of step with the library */
	entrain_rt_buffer buffers[ENTRAIN_RT_BUFFERS];
	entrain_rt_buffer view, past; /* the memory behind each world */
	entrain_error error;
} entrain_rt_client;

static inline const entrain_error *entrain_rt_last_error(const void *client) {
	static const entrain_error null_client = {ENTRAIN_CODE_INVALID, "entrain: the client is a null pointer", "entrain: the client is a null pointer"};
	return client ? &((const entrain_rt_client *)client)->error : &null_client;
}

/* Fails unless a client is open, where it was opened, and has this header's layout. */
static inline entrain_code entrain_rt_check_open(const entrain_rt_game *g, entrain_rt_client *c) {
	if (!c) {
		return ENTRAIN_CODE_INVALID;
	}
	if (!c->self) {
		return entrain_rt_report(&c->error, ENTRAIN_CODE_HANDLE, "entrain: the client is not open: it was closed, or never opened", "");
	}
	if (c->self != c) {
		return entrain_rt_report(&c->error, ENTRAIN_CODE_HANDLE, "entrain: the client was copied or moved while it was open, or never opened", "");
	}
	if (c->build != g->build) {
		return entrain_rt_report(&c->error, ENTRAIN_CODE_BUILD, "entrain: the client was opened with a header from another build: compile every file again", "");
	}
	return ENTRAIN_OK;
}

/* Fails unless a client can be called, and starts its request. */
static inline entrain_code entrain_rt_begin(const entrain_rt_game *g, entrain_rt_client *c) {
	const entrain_code code = entrain_rt_check_open(g, c);
	if (code) {
		return code;
	}
	c->buffers[ENTRAIN_RT_REQUEST].size = 0;
	return c->starved ? entrain_rt_no_memory(&c->error) : ENTRAIN_OK;
}

static inline entrain_code entrain_rt_starve(entrain_rt_client *c) {
	c->starved = true;
	return entrain_rt_no_memory(&c->error);
}

/* Adds a section to the request. */
static inline entrain_code entrain_rt_add(entrain_rt_client *c, entrain_rt_abi_section section, uint16_t index, const entrain_rt_layout *l, const void *value) {
	return entrain_rt_write(&c->buffers[ENTRAIN_RT_REQUEST], &c->error, section, index, l, value);
}

/* The same for a uint64_t or a double. */
static inline entrain_code entrain_rt_add_number(entrain_rt_client *c, entrain_rt_abi_section section, const void *number) {
	static const entrain_rt_layout layout = {"a number", ENTRAIN_RT_PLAIN, 0, 8, 0, NULL};
	return entrain_rt_add(c, section, 0, &layout, number);
}

static inline int32_t entrain_rt_room(const entrain_rt_buffer *b) {
	return b->capacity > INT32_MAX ? INT32_MAX : (int32_t)b->capacity;
}

/* Sends the request. It takes the reply into a buffer, which grows until that fits. */
static inline entrain_code entrain_rt_call(entrain_rt_client *c, int32_t call, entrain_rt_buffer *reply) {
	const entrain_rt_buffer *request = &c->buffers[ENTRAIN_RT_REQUEST];
	if (!entrain_rt_resize(reply, 2 * sizeof c->error.message)) { /* so that a message is cut here, between characters */
		return entrain_rt_starve(c);
	}
	reply->size = 0;
	int32_t result = entrain_call(call, c->handle, request->data, (int32_t)request->size, reply->data, entrain_rt_room(reply));
	while (result == -ENTRAIN_RT_CODE_BUFFER) {
		if (reply->capacity >= INT32_MAX || !entrain_rt_resize(reply, reply->capacity + 1)) {
			return entrain_rt_starve(c);
		}
		reply->size = 0;
		result = entrain_call(ENTRAIN_RT_CALL_REPEAT, c->handle, NULL, 0, reply->data, entrain_rt_room(reply));
	}
	if (result < 0) {
		return entrain_rt_report(&c->error, (entrain_code)-result, (const char *)reply->data, "");
	}
	if (call == ENTRAIN_RT_CALL_OPEN) {
		c->handle = result;
	} else {
		reply->size = (size_t)result;
	}
	return ENTRAIN_OK;
}
