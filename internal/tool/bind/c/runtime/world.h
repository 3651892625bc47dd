/* Keeps a copy of a world, in a struct of the game's. */
#pragma once

#include "table.h"

/* A table or a value of the world. */
typedef struct entrain_rt_slot {
	size_t offset;
	const entrain_rt_layout *layout; /* of the value, or of a row */
	bool table;
} entrain_rt_slot;

/* What a game's header says of its types. */
typedef struct entrain_rt_game {
	uint64_t build;
	size_t client_size, world_size;
	size_t state, view, setup, events, retracted, waiting, level_changed; /* offsets in the client; all from the state on is public */
	size_t slot_count, message_count;
	const entrain_rt_slot *slots;
	const entrain_rt_layout *const *messages; /* by index */
} entrain_rt_game;

/* The memory behind a world is a buffer of columns, one for each slot. A value uses only its rows. */
static inline entrain_rt_columns *entrain_rt_columns_of(const entrain_rt_buffer *store, size_t slot) {
	return (entrain_rt_columns *)(void *)store->data + slot;
}

/* Gives a world its memory, unless it has that, and empties its tables' lists of changes. */
static inline bool entrain_rt_begin_world(const entrain_rt_game *g, entrain_rt_buffer *store, unsigned char *world) {
	if (store->size == 0 && !entrain_rt_append(store, NULL, g->slot_count * sizeof(entrain_rt_columns))) {
		return false;
	}
	for (size_t i = 0; i < g->slot_count; i++) {
		if (g->slots[i].table) {
			const entrain_rt_table t = entrain_rt_table_of(entrain_rt_columns_of(store, i));
			memcpy(world + g->slots[i].offset, &t, sizeof t);
		}
	}
	return true;
}

/* Applies a section, if it is one of a world's. */
static inline bool entrain_rt_edit_world(const entrain_rt_game *g, const entrain_rt_buffer *store, unsigned char *world, const entrain_rt_section *s) {
	if ((s->header.section != ENTRAIN_RT_SECTION_TABLE && s->header.section != ENTRAIN_RT_SECTION_FIELD) || s->header.index >= g->slot_count) {
		return true;
	}
	const entrain_rt_slot *slot = &g->slots[s->header.index];
	entrain_rt_columns *c = entrain_rt_columns_of(store, s->header.index);
	if (slot->table) {
		return entrain_rt_edit_table(c, slot->layout, s->body, world + slot->offset);
	}
	return entrain_rt_keep(slot->layout, s->body, s->header.size, world + slot->offset, &c->rows);
}

static inline void entrain_rt_release_world(entrain_rt_buffer *store) {
	for (size_t i = 0; i < store->size / sizeof(entrain_rt_columns); i++) {
		entrain_rt_release_columns(entrain_rt_columns_of(store, i));
	}
	entrain_rt_release(store);
}
