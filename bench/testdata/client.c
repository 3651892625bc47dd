/* The C client of the game bound, which bind.go describes. */

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <time.h>

#include "bound.h"

static long long nanoseconds(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long positions(const bound_world *view) {
	long sum = 0;
	for (size_t i = 0; i < view->motes.count; i++) {
		sum += view->motes.rows[i].x + view->motes.rows[i].y;
	}
	for (size_t i = 0; i < view->gliders.count; i++) {
		sum += view->gliders.rows[i].x + view->gliders.rows[i].y;
	}
	return sum;
}

static long voxels(const bound_world *view) {
	long sum = 0;
	for (size_t i = 0; i < view->chunks.count; i++) {
		for (size_t k = 0; k < sizeof view->chunks.rows[i].voxels; k++) {
			sum += view->chunks.rows[i].voxels[k];
		}
	}
	return sum;
}

int main(int argc, char **argv) {
	static bound_client client;
	const entrain_server server = {.url = entrain_text(argc > 1 ? argv[1] : "")};
	const struct timespec pause = {.tv_nsec = 16000000};
	entrain_code code = bound_open(&client, &server, NULL);
	volatile long sum = 0; /* so that it is worked out in every frame */
	while (code == ENTRAIN_OK) {
		nanosleep(&pause, NULL);
		const long long start = nanoseconds();
		code = bound_update(&client);
		sum = positions(&client.view);
		printf("%lld\n", nanoseconds() - start);
	}
	if (code != ENTRAIN_CODE_ENDED) {
		fprintf(stderr, "%s\n", bound_last_error(&client)->message);
		return 1;
	}
	printf("%ld %ld\n", sum, voxels(&client.view));
	return bound_close(&client);
}
