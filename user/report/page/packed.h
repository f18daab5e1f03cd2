/* Data as the page holds it: deflated, then in base64. web/data/packed.js undoes both. */
#ifndef GCTRACE_REPORT_PAGE_PACKED_H
#define GCTRACE_REPORT_PAGE_PACKED_H

#include "output/json_value.h"

json_object *packed_bytes(const void *bytes, size_t size);
/* Releases `value`. */
json_object *packed_json(json_object *value);

/* Appends a value and releases it. With no "<", it cannot end the element that holds it. */
void append_inert(json_object *value, GString *out);
/* The bytes that this would append. */
size_t inert_size(json_object *value);

#endif
