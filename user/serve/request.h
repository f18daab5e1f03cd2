/*
 * What `gctrace ctl` asks of `gctrace serve`: words, each ended by a NUL. The answer is one JSON
 * object, which has either `error` or the state.
 *
 *	status
 *	log off
 *	log on FORMAT UID GID DIRECTORY FILE [FILES CYCLES [BYTES]]	FORMAT is a name, or empty
 */
#ifndef GCTRACE_SERVE_REQUEST_H
#define GCTRACE_SERVE_REQUEST_H

#include "output/log/name.h"

#define REQUEST_MAX_BYTES 16384

struct control_request {
	enum {
		REQUEST_STATUS,
		REQUEST_LOG_OFF,
		REQUEST_LOG_ON
	} verb;
	struct log_settings log; /* its format is NULL for the one that serve started with */
};

/* Depends on nothing but its input, into which the result points. */
bool request_parse(const char *bytes, size_t size, struct control_request *out, struct error *err);
void request_format(const struct control_request *request, GString *out);

#endif
