/* Shorthands for the rows of the tables in gc_schemes.h. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_GC_SCHEME_ROWS_H
#define GCTRACE_RUNTIME_HOTSPOT_GC_SCHEME_ROWS_H

/* clang-format off */
#define PROBE(program, pattern, value) { program, SYMBOL(pattern), .argument = (value) }
#define PAUSE(class, kind) PROBE("hotspot_gc_cycle_pause", "_ZN" class "4doitEv", kind)
#define YOUNG(name) { name, GCTRACE_KIND_YOUNG, TRACER_PAUSE, NULL }
#define FULL(name) { name, GCTRACE_KIND_FULL, TRACER_PAUSE, NULL }
#define CYCLE(name, driver) { name, GCTRACE_KIND_CONCURRENT, TRACER_CYCLE, driver }
#define VERSIONS(first, last) .since = (first), .until = (last)
/* clang-format on */

#endif
