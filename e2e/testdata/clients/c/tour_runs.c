/* Rows with no strings are copied in runs. A local match has no gaps between those, so a section is spelled out here. */
#include "client.h"

static entrain_rt_columns six_rows(void) {
	static const entrain_id ids[] = {10, 20, 30, 40, 50, 60};
	static const entrain_player owners[] = {1, 2, 3, 4, 5, 6};
	static const int64_t rows[] = {100, 200, 300, 400, 500, 600};
	entrain_rt_columns c = {.count = 6};
	CHECK(entrain_rt_append(&c.ids, ids, sizeof ids) && entrain_rt_append(&c.owners, owners, sizeof owners));
	CHECK(entrain_rt_append(&c.rows, rows, sizeof rows));
	return c;
}

/* 10 goes, 35 and 70 come, and 30, 50 and 60 change. */
static const struct {
	entrain_rt_abi_table counts;
	entrain_id ids[6];
	uint32_t positions[6];
	entrain_player owners[5];
	int64_t rows[5];
} editing = {
	{.removed = 1, .added = 2, .changed = 3, .len = 7}, {10, 35, 70, 30, 50, 60}, {0, 2, 6, 1, 4, 5}, {8, 7, 9, 5, 6}, {350, 700, 301, 501, 601},
};

void tour_runs(void) {
	static const entrain_rt_layout row = {"int64", ENTRAIN_RT_PLAIN, 0, sizeof(int64_t), 0, NULL};
	static const entrain_id ids[] = {20, 30, 35, 40, 50, 60, 70};
	static const entrain_player owners[] = {2, 9, 8, 4, 5, 6, 7};
	static const int64_t rows[] = {200, 301, 350, 400, 501, 601, 700};
	entrain_rt_columns columns = six_rows();
	entrain_rt_table t;
	CHECK(entrain_rt_edit_table(&columns, &row, (const unsigned char *)&editing, &t));
	CHECK(t.count == 7 && memcmp(t.ids, ids, sizeof ids) == 0 && memcmp(t.owners, owners, sizeof owners) == 0);
	CHECK(memcmp(t.rows, rows, sizeof rows) == 0);
	entrain_rt_release_columns(&columns);
}
