/* The work behind each function of a game's client. The game's header states their contracts. */
#pragma once

#include "frame.h"

static inline entrain_code entrain_rt_close(const entrain_rt_game *g, void *client) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	const entrain_code code = entrain_rt_check_open(g, c);
	if (code) {
		return code;
	}
	if (c->handle) { /* the reply is empty, since the library carries its own packets */
		entrain_call(ENTRAIN_RT_CALL_CLOSE, c->handle, NULL, 0, NULL, 0);
	}
	for (size_t i = 0; i < ENTRAIN_RT_BUFFERS; i++) {
		entrain_rt_release(&c->buffers[i]);
	}
	entrain_rt_release_world(&c->view);
	entrain_rt_release_world(&c->past);
	c->self = NULL;
	entrain_rt_blank(g, (unsigned char *)client);
	return ENTRAIN_OK;
}

/* place is the record of a section, Server or Local. */
static inline entrain_code entrain_rt_open(const entrain_rt_game *g, void *client, entrain_rt_abi_section section, const void *place,
                                           const entrain_options *options) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	if (!c) {
		return ENTRAIN_CODE_INVALID;
	}
	if (c->self == c) {
		return entrain_rt_invalid(&c->error, "the client", " is open already: close it first");
	}
	memset(client, 0, g->client_size);
	c->self = c;
	c->build = g->build;
	entrain_code code = entrain_rt_add_number(c, ENTRAIN_RT_SECTION_BUILD, &g->build);
	if (!code && options) {
		code = entrain_rt_add(c, ENTRAIN_RT_SECTION_OPTIONS, 0, ENTRAIN_RT_OPTIONS_LAYOUT, options);
	}
	if (!code) {
		code = entrain_rt_add(c, section, 0, section == ENTRAIN_RT_SECTION_LOCAL ? ENTRAIN_RT_LOCAL_LAYOUT : ENTRAIN_RT_SERVER_LAYOUT, place);
	}
	if (!code) {
		code = entrain_rt_call(c, ENTRAIN_RT_CALL_OPEN, &c->buffers[ENTRAIN_RT_EMPTY_REPLY]);
	}
	if (!code) { /* which gives the empty view's strings their zero bytes */
		code = entrain_rt_frame(g, client, ENTRAIN_RT_CALL_VIEW, NULL);
	}
	if (code) {
		entrain_rt_close(g, client);
	}
	return code;
}

static inline entrain_code entrain_rt_open_local(const entrain_rt_game *g, void *client, const entrain_local *local, const entrain_options *options) {
	entrain_local defaults;
	memset(&defaults, 0, sizeof defaults);
	return entrain_rt_open(g, client, ENTRAIN_RT_SECTION_LOCAL, local ? local : &defaults, options);
}

/* ms is NULL for the library's own clock. */
static inline entrain_code entrain_rt_update(const entrain_rt_game *g, void *client, const double *ms) {
	const entrain_code code = entrain_rt_check_open(g, (entrain_rt_client *)client);
	return code ? code : entrain_rt_frame(g, client, ENTRAIN_RT_CALL_UPDATE, ms);
}

/* Makes a call that takes one value, and replies with nothing. */
static inline entrain_code entrain_rt_tell(const entrain_rt_game *g, void *client, int32_t call, entrain_rt_abi_section section, uint16_t index,
                                           const entrain_rt_layout *l, const void *value) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	entrain_code code = entrain_rt_begin(g, c);
	if (!code) {
		code = entrain_rt_add(c, section, index, l, value);
	}
	return code ? code : entrain_rt_call(c, call, &c->buffers[ENTRAIN_RT_EMPTY_REPLY]);
}

static inline entrain_code entrain_rt_set_input(const entrain_rt_game *g, void *client, const entrain_rt_layout *l, const void *input) {
	return entrain_rt_tell(g, client, ENTRAIN_RT_CALL_SET_INPUT, ENTRAIN_RT_SECTION_INPUT, 0, l, input);
}

static inline entrain_code entrain_rt_send(const entrain_rt_game *g, void *client, uint16_t index, const void *command) {
	return entrain_rt_tell(g, client, ENTRAIN_RT_CALL_SEND, ENTRAIN_RT_SECTION_COMMAND, index, g->messages[index], command);
}

/* Begins a call that has a result, which is zero unless the call succeeds. */
static inline entrain_code entrain_rt_begin_query(const entrain_rt_game *g, entrain_rt_client *c, void *result, size_t size) {
	const entrain_code code = entrain_rt_begin(g, c);
	if (!result) {
		return code ? code : entrain_rt_invalid(&c->error, "the place for the result", " is a null pointer");
	}
	memset(result, 0, size);
	return code;
}

/* Makes a call that replies with a record, in a section of a kind. */
static inline entrain_code entrain_rt_get_record(const entrain_rt_game *g, void *client, int32_t call, entrain_rt_abi_section section, int buffer,
                                                 const entrain_rt_layout *l, void *record) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	entrain_rt_section s;
	entrain_code code = entrain_rt_begin_query(g, c, record, l->size);
	if (!code) {
		code = entrain_rt_call(c, call, &c->buffers[buffer]);
	}
	for (size_t at = 0; !code && entrain_rt_next(&c->buffers[buffer], &at, &s);) {
		if (s.header.section == section) {
			entrain_rt_read(l, s.body, record);
		}
	}
	return code;
}

static inline entrain_code entrain_rt_get_stats(const entrain_rt_game *g, void *client, entrain_stats *stats) {
	return entrain_rt_get_record(g, client, ENTRAIN_RT_CALL_STATS, ENTRAIN_RT_SECTION_STATS, ENTRAIN_RT_STATS_REPLY, ENTRAIN_RT_STATS_LAYOUT, stats);
}

static inline entrain_code entrain_rt_get_seat(const entrain_rt_game *g, void *client, entrain_seat *seat) {
	return entrain_rt_get_record(g, client, ENTRAIN_RT_CALL_SEAT, ENTRAIN_RT_SECTION_SEAT, ENTRAIN_RT_SEAT_REPLY, ENTRAIN_RT_SEAT_LAYOUT, seat);
}

static inline entrain_code entrain_rt_get_pending(const entrain_rt_game *g, void *client, void *commands) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	entrain_rt_section s;
	entrain_code code = entrain_rt_begin_query(g, c, commands, sizeof(entrain_bytes));
	if (code) {
		return code;
	}
	entrain_rt_buffer *reply = &c->buffers[ENTRAIN_RT_PENDING_REPLY], *list = &c->buffers[ENTRAIN_RT_PENDING];
	list->size = 0;
	code = entrain_rt_call(c, ENTRAIN_RT_CALL_PENDING, reply);
	for (size_t at = 0; !code && entrain_rt_next(reply, &at, &s);) {
		if (s.header.section == ENTRAIN_RT_SECTION_COMMAND && s.header.index < g->message_count) {
			const entrain_rt_command command = {s.header.index, s.body};
			entrain_rt_unpack(g->messages[s.header.index], s.body, s.body);
			code = entrain_rt_append(list, &command, sizeof command) ? ENTRAIN_OK : entrain_rt_starve(c);
		}
	}
	if (!code) {
		entrain_rt_publish(commands, list, sizeof(entrain_rt_command));
	}
	return code;
}

/* result is the address of a pointer to a world. */
static inline entrain_code entrain_rt_view_at(const entrain_rt_game *g, void *client, double tick, void *result) {
	entrain_rt_client *c = (entrain_rt_client *)client;
	entrain_rt_section s;
	entrain_code code = entrain_rt_begin_query(g, c, result, sizeof(void *));
	if (code) {
		return code;
	}
	entrain_rt_buffer *reply = &c->buffers[ENTRAIN_RT_PAST_REPLY], *world = &c->buffers[ENTRAIN_RT_PAST_WORLD];
	if (!entrain_rt_append(world, NULL, g->world_size - world->size) || !entrain_rt_begin_world(g, &c->past, world->data)) {
		return entrain_rt_starve(c);
	}
	code = entrain_rt_add_number(c, ENTRAIN_RT_SECTION_PAST, &tick);
	if (!code) {
		code = entrain_rt_call(c, ENTRAIN_RT_CALL_VIEW_AT, reply);
	}
	for (size_t at = 0; !code && entrain_rt_next(reply, &at, &s);) {
		code = entrain_rt_edit_world(g, &c->past, world->data, &s) ? ENTRAIN_OK : entrain_rt_starve(c);
	}
	if (!code && reply->size > 0) {
		memcpy(result, &world->data, sizeof world->data);
	}
	return code;
}
