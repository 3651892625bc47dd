/* How a failure is reported. */
#pragma once

#include "abi.h"

/** A call succeeded. */
#define ENTRAIN_OK ((entrain_code)0)

/** Memory ran out. Unless the call was to send a command or an input, the client can only be closed. */
#define ENTRAIN_CODE_MEMORY ((entrain_code)255)

/** Why a call failed. Each text is UTF-8, ends in a zero byte, and is cut short if need be. */
typedef struct entrain_error {
	entrain_code code;
	/** All that is known, for a developer. */
	char message[4096];
	/** What to tell the player, such as why the server refused or kicked them. Where nothing was written for them, it is the message. */
	char reason[1024];
} entrain_error;

/* Appends as many whole characters as fit in a text's room. */
static inline void entrain_rt_append_text(char *text, size_t room, const char *more) {
	size_t end = strlen(text);
	while (end + 1 < room && *more) {
		text[end++] = *more++;
	}
	text[end] = *more;
	while (end > 0 && ((unsigned char)text[end] & 0xc0) == 0x80) { /* it continues a character */
		end--;
	}
	text[end] = 0;
}

static inline void entrain_rt_append_error(entrain_error *e, const char *message, const char *reason) {
	entrain_rt_append_text(e->message, sizeof e->message, message);
	entrain_rt_append_text(e->reason, sizeof e->reason, *reason ? reason : message);
}

/* Fills in an error, and returns its code. An empty reason stands for the message. */
static inline entrain_code entrain_rt_report(entrain_error *e, entrain_code code, const char *message, const char *reason) {
	e->code = code;
	e->message[0] = e->reason[0] = 0;
	entrain_rt_append_error(e, message, reason);
	return code;
}

static inline entrain_code entrain_rt_invalid(entrain_error *e, const char *subject, const char *fault) {
	entrain_rt_report(e, ENTRAIN_CODE_INVALID, "entrain: ", "");
	entrain_rt_append_error(e, subject, "");
	entrain_rt_append_error(e, fault, "");
	return ENTRAIN_CODE_INVALID;
}

static inline entrain_code entrain_rt_no_memory(entrain_error *e) {
	return entrain_rt_report(e, ENTRAIN_CODE_MEMORY, "entrain: out of memory", "");
}
