/* Keeps a copy of a table, as columns in the order of its IDs. */
#pragma once

#include "reply.h"

/* Every game's table has this layout, with rows of its own type. */
typedef struct entrain_rt_table {
	size_t count;
	const void *rows;
	const entrain_id *ids;
	const entrain_player *owners;
	entrain_ids added, changed, removed;
} entrain_rt_table;

typedef struct entrain_rt_columns {
	size_t count;
	entrain_rt_buffer rows, ids, owners;
	entrain_rt_buffer tails; /* a buffer for each row, unless rows are plain */
} entrain_rt_columns;

/* What is left to read of a table's section. */
typedef struct entrain_rt_edits {
	const entrain_id *ids;
	const uint32_t *positions;
	const entrain_player *owners;
	const unsigned char *rows;
} entrain_rt_edits;

static inline entrain_rt_buffer *entrain_rt_tail(const entrain_rt_columns *c, size_t i) {
	return (entrain_rt_buffer *)(void *)c->tails.data + i;
}

static inline void entrain_rt_shift(const entrain_rt_buffer *column, size_t width, size_t to, size_t from, size_t n) {
	if (column->data && n > 0) {
		memmove(column->data + to * width, column->data + from * width, n * width);
	}
}

static inline void entrain_rt_move_rows(const entrain_rt_columns *c, size_t row_size, size_t to, size_t from, size_t n) {
	entrain_rt_shift(&c->rows, row_size, to, from, n);
	entrain_rt_shift(&c->ids, sizeof(entrain_id), to, from, n);
	entrain_rt_shift(&c->owners, sizeof(entrain_player), to, from, n);
	entrain_rt_shift(&c->tails, sizeof(entrain_rt_buffer), to, from, n);
}

/* Removes the rows at n ascending positions. */
static inline void entrain_rt_remove_rows(entrain_rt_columns *c, size_t row_size, const uint32_t *positions, size_t n) {
	for (size_t k = 0; k < n; k++) {
		const size_t at = positions[k], end = k + 1 < n ? positions[k + 1] : c->count;
		if (c->tails.data) {
			entrain_rt_release(entrain_rt_tail(c, at));
		}
		entrain_rt_move_rows(c, row_size, at - k, at + 1, end - at - 1);
	}
	c->count -= n;
}

/* Makes room for rows that will have n ascending positions. */
static inline bool entrain_rt_insert_rows(entrain_rt_columns *c, const entrain_rt_layout *row, const uint32_t *positions, size_t n) {
	size_t end = c->count + n;
	if (!entrain_rt_resize(&c->rows, end * row->size) || !entrain_rt_resize(&c->ids, end * sizeof(entrain_id)) ||
	    !entrain_rt_resize(&c->owners, end * sizeof(entrain_player)) ||
	    (row->form != ENTRAIN_RT_PLAIN && !entrain_rt_resize(&c->tails, end * sizeof(entrain_rt_buffer)))) {
		return false;
	}
	c->count = end;
	for (size_t k = n; k > 0; k--) {
		const size_t at = positions[k - 1];
		entrain_rt_move_rows(c, row->size, at + 1, at + 1 - k, end - at - 1);
		if (c->tails.data) {
			memset(entrain_rt_tail(c, at), 0, sizeof(entrain_rt_buffer));
		}
		end = at;
	}
	return true;
}

/* Returns how many of n ascending positions follow the first without a gap, with that one. */
static inline size_t entrain_rt_run(const uint32_t *positions, size_t n) {
	size_t run = 1;
	if (positions[n - 1] - positions[0] == n - 1) {
		return n;
	}
	while (positions[run] == positions[0] + run) {
		run++;
	}
	return run;
}

/* Stores the next n rows of a section. */
static inline bool entrain_rt_store_rows(const entrain_rt_columns *c, const entrain_rt_layout *row, entrain_rt_edits *e, size_t n) {
	while (n > 0) {
		const size_t at = e->positions[0], run = row->form == ENTRAIN_RT_PLAIN ? entrain_rt_run(e->positions, n) : 1;
		uint64_t size = run * row->size;
		if (row->form == ENTRAIN_RT_PLAIN) {
			memcpy(c->rows.data + at * row->size, e->rows, size);
		} else {
			memcpy(&size, e->rows, sizeof size);
			e->rows += sizeof size;
			if (!entrain_rt_keep(row, e->rows, size, c->rows.data + at * row->size, entrain_rt_tail(c, at))) {
				return false;
			}
		}
		memcpy(c->ids.data + at * sizeof *e->ids, e->ids, run * sizeof *e->ids);
		memcpy(c->owners.data + at * sizeof *e->owners, e->owners, run * sizeof *e->owners);
		e->rows += size;
		e->ids += run;
		e->owners += run;
		e->positions += run;
		n -= run;
	}
	return true;
}

/* Returns a table as a program sees it, with no changes. */
static inline entrain_rt_table entrain_rt_table_of(const entrain_rt_columns *c) {
	const entrain_rt_table t = {
		c->count, c->rows.data, (const entrain_id *)(void *)c->ids.data, (const entrain_player *)(void *)c->owners.data,
		{NULL, 0}, {NULL, 0}, {NULL, 0},
	};
	return t;
}

/* Applies a table's section, and writes the table as a program sees it. Its lists of changes point into the section. */
static inline bool entrain_rt_edit_table(entrain_rt_columns *c, const entrain_rt_layout *row, const unsigned char *body, void *into) {
	entrain_rt_abi_table n;
	memcpy(&n, body, sizeof n);
	const size_t written = (size_t)n.added + n.changed, listed = n.removed + written;
	const entrain_id *ids = (const entrain_id *)(const void *)(body + sizeof n);
	const uint32_t *positions = (const uint32_t *)(const void *)(ids + listed);
	const size_t rows_at = entrain_rt_padded(sizeof n + listed * (sizeof *ids + sizeof *positions) + written * sizeof(entrain_player));
	entrain_rt_edits e = {ids + n.removed, positions + n.removed, positions + listed, body + rows_at};
	entrain_rt_remove_rows(c, row->size, positions, n.removed);
	if (!entrain_rt_insert_rows(c, row, e.positions, n.added) || !entrain_rt_store_rows(c, row, &e, n.added) ||
	    !entrain_rt_store_rows(c, row, &e, n.changed)) {
		return false;
	}
	const entrain_ids removed = {ids, n.removed}, added = {ids + n.removed, n.added}, changed = {added.data + n.added, n.changed};
	entrain_rt_table t = entrain_rt_table_of(c);
	t.added = added;
	t.changed = changed;
	t.removed = removed;
	memcpy(into, &t, sizeof t);
	return true;
}

static inline void entrain_rt_release_columns(entrain_rt_columns *c) {
	for (size_t i = 0; c->tails.data && i < c->count; i++) {
		entrain_rt_release(entrain_rt_tail(c, i));
	}
	entrain_rt_release(&c->tails);
	entrain_rt_release(&c->rows);
	entrain_rt_release(&c->ids);
	entrain_rt_release(&c->owners);
}

/* Returns the position of an ID among count sorted ones, or count. */
static inline size_t entrain_rt_find(const entrain_id *ids, size_t count, entrain_id id) {
	size_t low = 0, high = count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (ids[middle] < id) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low < count && ids[low] == id ? low : count;
}

/* These three serve the functions of the same names that each type of table has. */

static inline const void *entrain_rt_get(const void *table, size_t row_size, entrain_id id) {
	entrain_rt_table t;
	if (!table) {
		return NULL;
	}
	memcpy(&t, table, sizeof t);
	const size_t i = entrain_rt_find(t.ids, t.count, id);
	return i < t.count ? (const unsigned char *)t.rows + i * row_size : NULL;
}

static inline entrain_player entrain_rt_owner(const void *table, entrain_id id) {
	entrain_rt_table t;
	if (!table) {
		return 0;
	}
	memcpy(&t, table, sizeof t);
	const size_t i = entrain_rt_find(t.ids, t.count, id);
	return i < t.count ? t.owners[i] : 0;
}

static inline const void *entrain_rt_owned(const void *table, size_t row_size, entrain_player player, const void *after) {
	entrain_rt_table t;
	if (!table) {
		return NULL;
	}
	memcpy(&t, table, sizeof t);
	for (size_t i = after ? ((uintptr_t)after - (uintptr_t)t.rows) / row_size + 1 : 0; i < t.count; i++) {
		if (t.owners[i] == player) {
			return (const unsigned char *)t.rows + i * row_size;
		}
	}
	return NULL;
}
