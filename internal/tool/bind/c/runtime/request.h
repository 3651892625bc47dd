/* Writes requests. A value's strings and slices are copied after it, and their pointers become offsets. */
#pragma once

#include "buffer.h"
#include "error.h"

/* More than any request needs, so that a count which was never set is refused before it is believed. */
#define ENTRAIN_RT_MAX_REQUEST ((size_t)1 << 26)

/* A string or slice, as the library has it. */
typedef struct entrain_rt_span {
	uint64_t offset, count;
} entrain_rt_span;

typedef struct entrain_rt_writer {
	entrain_rt_buffer *out;
	entrain_error *error;
	size_t start; /* of the value that offsets count from */
} entrain_rt_writer;

static inline bool entrain_rt_append_padded(entrain_rt_buffer *b, const void *bytes, size_t n) {
	return entrain_rt_append(b, bytes, n) && entrain_rt_append(b, NULL, entrain_rt_padded(n) - n);
}

/* Appends the elements of the string or slice at a place in the request, and puts their span there. */
static inline entrain_code entrain_rt_pack_list(const entrain_rt_writer *w, const char *name, size_t at, size_t element_size) {
	const size_t end = w->out->size;
	entrain_bytes list;
	memcpy(&list, w->out->data + at, sizeof list);
	if (list.count > 0 && !list.data) {
		return entrain_rt_invalid(w->error, name, " has a count, but its data is null");
	}
	if (end > ENTRAIN_RT_MAX_REQUEST || list.count > (ENTRAIN_RT_MAX_REQUEST - end) / element_size) {
		return entrain_rt_invalid(w->error, name, " has a count that takes the request over 64 MiB");
	}
	const entrain_rt_span span = {end - w->start, list.count};
	memcpy(w->out->data + at, &span, sizeof span);
	return entrain_rt_append_padded(w->out, list.data, list.count * element_size) ? ENTRAIN_OK : entrain_rt_no_memory(w->error);
}

/* Appends all that the value at a place in the request points to. name is that of the nearest field. */
static inline entrain_code entrain_rt_pack(const entrain_rt_writer *w, const entrain_rt_layout *l, const char *name, size_t at) {
	entrain_code code = ENTRAIN_OK;
	size_t count = l->count;
	switch (l->form) {
	case ENTRAIN_RT_PLAIN:
		return code;
	case ENTRAIN_RT_STRING:
		return entrain_rt_pack_list(w, name, at, 1);
	case ENTRAIN_RT_STRUCT:
		for (size_t i = 0; i < count && !code; i++) {
			code = entrain_rt_pack(w, &l->inner[i], l->inner[i].name, at + l->inner[i].offset);
		}
		return code;
	case ENTRAIN_RT_SLICE: {
		entrain_rt_span span;
		code = entrain_rt_pack_list(w, name, at, l->inner->size);
		memcpy(&span, w->out->data + at, sizeof span);
		at = w->start + span.offset;
		count = span.count;
		break;
	}
	case ENTRAIN_RT_ARRAY:
		break;
	}
	for (size_t i = 0; i < count && !code && l->inner->form != ENTRAIN_RT_PLAIN; i++) {
		code = entrain_rt_pack(w, l->inner, name, at + i * l->inner->size);
	}
	return code;
}

/* Appends a section that holds a value. */
static inline entrain_code entrain_rt_write(entrain_rt_buffer *out, entrain_error *e, entrain_rt_abi_section section, uint16_t index,
                                            const entrain_rt_layout *l, const void *value) {
	entrain_rt_abi_header header = {(uint32_t)l->size, section, index};
	const entrain_rt_writer w = {out, e, out->size + sizeof header};
	if (!value) {
		return entrain_rt_invalid(e, l->name, " is a null pointer");
	}
	if (!entrain_rt_append(out, &header, sizeof header) || !entrain_rt_append_padded(out, value, l->size)) {
		return entrain_rt_no_memory(e);
	}
	if (l->form == ENTRAIN_RT_PLAIN) {
		return ENTRAIN_OK;
	}
	const entrain_code code = entrain_rt_pack(&w, l, l->name, w.start);
	header.size = (uint32_t)(out->size - w.start);
	memcpy(out->data + w.start - sizeof header, &header, sizeof header);
	return code;
}
