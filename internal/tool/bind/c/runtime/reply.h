/* Reads replies. A value is used where it lies, once its offsets have become pointers. */
#pragma once

#include "request.h"

typedef struct entrain_rt_section {
	entrain_rt_abi_header header;
	unsigned char *body;
} entrain_rt_section;

/* Reads the section at a place in a reply, if there is one, and moves the place on. */
static inline bool entrain_rt_next(const entrain_rt_buffer *reply, size_t *at, entrain_rt_section *s) {
	if (*at >= reply->size) {
		return false;
	}
	memcpy(&s->header, reply->data + *at, sizeof s->header);
	s->body = reply->data + *at + sizeof s->header;
	*at += sizeof s->header + entrain_rt_padded(s->header.size);
	return true;
}

/* Turns offsets into pointers, in a part of the value that begins at start. */
static inline void entrain_rt_unpack(const entrain_rt_layout *l, unsigned char *start, unsigned char *part) {
	size_t count = l->count;
	if (l->form == ENTRAIN_RT_STRUCT) {
		for (size_t i = 0; i < count; i++) {
			entrain_rt_unpack(&l->inner[i], start, part + l->inner[i].offset);
		}
		return;
	}
	if (l->form == ENTRAIN_RT_STRING || l->form == ENTRAIN_RT_SLICE) {
		entrain_rt_span span;
		memcpy(&span, part, sizeof span);
		const entrain_bytes list = {start + span.offset, span.count};
		memcpy(part, &list, sizeof list);
		part = start + span.offset;
		count = span.count;
	}
	for (size_t i = 0; l->inner && l->inner->form != ENTRAIN_RT_PLAIN && i < count; i++) {
		entrain_rt_unpack(l->inner, start, part + i * l->inner->size);
	}
}

/* Copies a value out of a reply, into which its strings and slices still point. */
static inline void entrain_rt_read(const entrain_rt_layout *l, unsigned char *value, void *into) {
	entrain_rt_unpack(l, value, value);
	memcpy(into, value, l->size);
}

/* The same, for a value that outlasts its reply. Its strings and slices point into a buffer of its own. */
static inline bool entrain_rt_keep(const entrain_rt_layout *l, const unsigned char *value, size_t size, void *into, entrain_rt_buffer *own) {
	if (l->form == ENTRAIN_RT_PLAIN) {
		memcpy(into, value, l->size);
		return true;
	}
	own->size = 0;
	if (!entrain_rt_append(own, value, size)) {
		return false;
	}
	entrain_rt_read(l, own->data, into);
	return true;
}
