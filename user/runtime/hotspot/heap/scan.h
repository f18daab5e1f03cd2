/*
 * Steps from object to object in a copy of a piece of the heap, by their headers alone. It knows
 * nothing of what the collector does meanwhile.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_SCAN_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_SCAN_H

#include "runtime/hotspot/heap/classes.h"

typedef struct scan scan_t;

/* Objects in a row, of which `at` is the next. */
struct cursor {
	uint64_t at;
	uint64_t starts_end; /* none begins here or beyond, */
	uint64_t end;	     /* and none reaches beyond this */
};

/* What came of counting one piece. */
struct scanned {
	bool is_broken;	   /* there is no object at the cursor */
	uint64_t last_at;  /* of the last that was counted; else the cursor's first place */
	uint64_t checksum; /* of the classes and places of all that were */
};

struct scan *scan_new(const struct heap_layout *layout, struct classes *classes);
void scan_free(struct scan *scan);

/* Call it before the rest, for each region. */
void scan_enter(struct scan *scan, const struct region *region, const struct region_marks *marks);
/* Copies a piece from the cursor on. `again` copies the one before, and needs the same cursor. */
void scan_read(struct scan *scan, const struct cursor *cursor, bool again);
/* Counts the objects that begin in that piece, as pending, and moves the cursor past them. */
struct scanned scan_count(struct scan *scan, struct cursor *cursor);
/* Moves the cursor to where a row of objects begins. False if it reaches the end of the piece. */
bool scan_find_objects(struct scan *scan, struct cursor *cursor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(scan_t, scan_free)

#endif
