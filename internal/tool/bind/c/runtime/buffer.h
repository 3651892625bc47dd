/* Memory that grows, and is kept from frame to frame. */
#pragma once

#include <stdlib.h>

#include "types.h"

#if defined(ENTRAIN_REALLOC) != defined(ENTRAIN_FREE)
#error "define both ENTRAIN_REALLOC and ENTRAIN_FREE, or neither"
#endif
#ifndef ENTRAIN_REALLOC
/** For another allocator, define these before the header, alike in every file. The Go library has its own heap. */
#define ENTRAIN_REALLOC realloc
#define ENTRAIN_FREE free
#endif

typedef struct entrain_rt_buffer {
	unsigned char *data;
	size_t size, capacity;
} entrain_rt_buffer;

static inline size_t entrain_rt_padded(size_t size) {
	return (size + 7) & ~(size_t)7;
}

/* Sets a buffer's size, and keeps what it holds. It changes nothing if it fails. */
static inline bool entrain_rt_resize(entrain_rt_buffer *b, size_t size) {
	if (size > b->capacity) {
		const size_t capacity = size > 2 * b->capacity ? size : 2 * b->capacity;
		void *data = ENTRAIN_REALLOC(b->data, capacity);
		if (!data) {
			return false;
		}
		b->data = (unsigned char *)data;
		b->capacity = capacity;
	}
	b->size = size;
	return true;
}

/* Appends bytes, or zeros if they are NULL. */
static inline bool entrain_rt_append(entrain_rt_buffer *b, const void *bytes, size_t n) {
	const size_t at = b->size;
	if (n == 0) {
		return true;
	}
	if (!entrain_rt_resize(b, at + n)) {
		return false;
	}
	if (bytes) {
		memcpy(b->data + at, bytes, n);
	} else {
		memset(b->data + at, 0, n);
	}
	return true;
}

static inline void entrain_rt_release(entrain_rt_buffer *b) {
	if (b->data) {
		ENTRAIN_FREE(b->data);
	}
	memset(b, 0, sizeof *b);
}
