/* Plays a local match of the game nested, and prints what its view has. */
#include <stdio.h>

#include "nested.h"

static void show(const nested_depot *d) {
	printf("%zu %zu %d %d", d->crates.count, d->carts.count, (int)d->weight, d->locked);
	for (size_t i = 0; i < d->crates.count; i++) {
		const nested_depot_crate *crate = &d->crates.rows[i];
		printf(" [%d %zu %d]", (int)crate->cart, crate->trail.count, crate->trail.data[2] / 1000);
	}
	printf("; ");
}

int main(void) {
	static nested_client c;
	const entrain_local local = {.setup = {(const uint8_t *)"mill", 4}};
	const nested_input input = {.look = true};
	if (nested_open_local(&c, &local, NULL) || nested_set_input(&c, &input)) {
		return 1;
	}
	for (int frame = 0; frame < 200; frame++) {
		if (nested_update_at(&c, 10.0 * frame)) {
			return 1;
		}
	}
	const nested_depot *depots[] = {&c.view.open, &c.view.locked, &c.view.hands, &c.view.vault, &c.view.pitch, &c.view.town.market};
	for (size_t i = 0; i < 6; i++) {
		show(depots[i]);
	}
	printf("%s %d\n", c.view.town.name.data, (int)c.view.crates.rows[0].seen);
	nested_close(&c);
	return 0;
}
