/*
 * The text in a file or a pipe: any mix of gzip members and plain text, as `cat` joins them.
 * A run of NULs, as `copytruncate` or a crash leaves, comes out as one, and holes are not read.
 */
#ifndef GCTRACE_REPORT_LOG_TEXT_H
#define GCTRACE_REPORT_LOG_TEXT_H

#include "base/error.h"

#include <glib.h>
#include <stdio.h>

enum text_outcome {
	TEXT_MORE,
	TEXT_GZIP_CUT, /* a member stops here, short of its end; more may follow */
	TEXT_END,
	TEXT_FAILED,
};

typedef struct log_text log_text_t;

/* Takes the descriptor over. What is read is also written to `copy`, which may be NULL. */
struct log_text *log_text_new(int fd, FILE *copy);
void log_text_free(struct log_text *text);
/* Appends up to 64 KiB, and perhaps nothing. */
enum text_outcome log_text_read(struct log_text *text, GString *out, struct error *err);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(log_text_t, log_text_free)

#endif
