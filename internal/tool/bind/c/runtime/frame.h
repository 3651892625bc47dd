/* Brings the public part of a client up to date. */
#pragma once

#include "call.h"

/* Every game's event and command have these layouts, with a union in place of the pointer. */
typedef struct entrain_rt_event {
	uint64_t id;
	int64_t tick;
	entrain_player cause;
	int type;
	const void *value;
} entrain_rt_event;

typedef struct entrain_rt_command {
	int type;
	const void *value;
} entrain_rt_command;

/* Writes a slice of all that a buffer holds. */
static inline void entrain_rt_publish(void *slice, const entrain_rt_buffer *b, size_t element_size) {
	const entrain_bytes list = {b->data, b->size / element_size};
	memcpy(slice, &list, sizeof list);
}

/* Empties the public part of a client, which has stopped. */
static inline void entrain_rt_blank(const entrain_rt_game *g, unsigned char *client) {
	const entrain_status status = ENTRAIN_STATUS_CLOSED;
	memset(client + g->state, 0, g->client_size - g->state);
	memcpy(client + g->state + offsetof(entrain_state, status), &status, sizeof status);
}

static inline bool entrain_rt_take_event(const entrain_rt_game *g, entrain_rt_buffer *events, const entrain_rt_section *s) {
	if (s->header.index >= g->message_count) {
		return true;
	}
	unsigned char *value = s->body + sizeof(entrain_rt_abi_event);
	entrain_rt_abi_event head;
	memcpy(&head, s->body, sizeof head);
	const entrain_rt_event e = {head.id, head.tick, head.cause, s->header.index, value};
	entrain_rt_unpack(g->messages[s->header.index], value, value);
	return entrain_rt_append(events, &e, sizeof e);
}

/* Applies a section of a frame's reply. It fails if memory runs out. */
static inline bool entrain_rt_take(const entrain_rt_game *g, void *client, const entrain_rt_section *s, entrain_rt_abi_ending *ending) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	unsigned char *base = (unsigned char *)client;
	switch (s->header.section) {
	case ENTRAIN_RT_SECTION_STATE:
		memcpy(base + g->state, s->body, sizeof(entrain_state));
		return true;
	case ENTRAIN_RT_SECTION_WAITING: {
		const entrain_bytes players = {s->body, s->header.size / sizeof(entrain_player)};
		memcpy(base + g->waiting, &players, sizeof players);
		return true;
	}
	case ENTRAIN_RT_SECTION_ENDING:
		entrain_rt_read(ENTRAIN_RT_ENDING_LAYOUT, s->body, ending);
		return true;
	case ENTRAIN_RT_SECTION_SETUP:
		base[g->level_changed] = true;
		c->buffers[ENTRAIN_RT_SETUP].size = 0;
		return entrain_rt_append(&c->buffers[ENTRAIN_RT_SETUP], s->body, s->header.size);
	case ENTRAIN_RT_SECTION_EVENT:
		return entrain_rt_take_event(g, &c->buffers[ENTRAIN_RT_EVENTS], s);
	case ENTRAIN_RT_SECTION_RETRACTED:
		return entrain_rt_take_event(g, &c->buffers[ENTRAIN_RT_RETRACTED], s);
	default:
		return entrain_rt_edit_world(g, &c->view, base + g->view, s);
	}
}

/* Makes a call that replies with a view. If that fails, the frame has no events and no changes. */
static inline entrain_code entrain_rt_frame(const entrain_rt_game *g, void *client, int32_t call, const double *ms) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	unsigned char *base = (unsigned char *)client;
	entrain_rt_buffer *reply = &c->buffers[ENTRAIN_RT_FRAME_REPLY];
	entrain_rt_abi_ending ending = {{"", 0}, {"", 0}, ENTRAIN_OK};
	entrain_rt_section s;
	entrain_code code = entrain_rt_begin(g, c);
	c->buffers[ENTRAIN_RT_EVENTS].size = c->buffers[ENTRAIN_RT_RETRACTED].size = 0;
	memset(base + g->waiting, 0, sizeof(entrain_players));
	base[g->level_changed] = false;
	if (!code && !entrain_rt_begin_world(g, &c->view, base + g->view)) {
		code = entrain_rt_starve(c);
	}
	if (!code && ms) {
		code = entrain_rt_add_number(c, ENTRAIN_RT_SECTION_CLOCK, ms);
	}
	if (!code) {
		code = entrain_rt_call(c, call, reply);
	}
	for (size_t at = 0; !code && entrain_rt_next(reply, &at, &s);) {
		code = entrain_rt_take(g, client, &s, &ending) ? ENTRAIN_OK : entrain_rt_starve(c);
	}
	if (c->starved) {
		entrain_rt_blank(g, base);
		return code;
	}
	entrain_rt_publish(base + g->setup, &c->buffers[ENTRAIN_RT_SETUP], 1);
	entrain_rt_publish(base + g->events, &c->buffers[ENTRAIN_RT_EVENTS], sizeof(entrain_rt_event));
	entrain_rt_publish(base + g->retracted, &c->buffers[ENTRAIN_RT_RETRACTED], sizeof(entrain_rt_event));
	return ending.code ? entrain_rt_report(&c->error, ending.code, ending.message.data, ending.reason.data) : code;
}
