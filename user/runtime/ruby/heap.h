/*
 * Where Ruby's collector keeps the counters behind GC.stat. No short function reads them, so they
 * come from a table of the builds that have been checked.
 */
#ifndef GCTRACE_RUNTIME_RUBY_HEAP_H
#define GCTRACE_RUNTIME_RUBY_HEAP_H

#include "abi/ruby.h"

#include <stdbool.h>

/* False, with `heap` untouched, for any other build. `version` may be NULL. */
bool ruby_heap_find(const char *version, const struct ruby_objspace *way, struct ruby_heap *heap);

#endif
