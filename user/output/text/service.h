/* The state of a running `gctrace serve`, from its answer to `gctrace ctl`, as text. */
#ifndef GCTRACE_OUTPUT_TEXT_SERVICE_H
#define GCTRACE_OUTPUT_TEXT_SERVICE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

void text_service(const json_t *state, bool only_log, GString *out);

#endif
