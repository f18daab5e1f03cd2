/* The state of a running `gctrace serve`, from its answer to `gctrace ctl`, as text. */
#ifndef GCTRACE_OUTPUT_TEXT_SERVICE_H
#define GCTRACE_OUTPUT_TEXT_SERVICE_H

#include "output/style.h"

#include <glib.h>
#include <json_object.h>
#include <stdbool.h>

void text_service(const struct style *style, const json_object *state, bool only_log, GString *out);

#endif
