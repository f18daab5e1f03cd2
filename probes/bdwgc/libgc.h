/* Finds the libgc that a process has loaded, however it did so. The hook never loads one. */
#ifndef GCTRACE_BDWGC_LIBGC_H
#define GCTRACE_BDWGC_LIBGC_H

#include <gc/gc.h>
#include <stdbool.h>

struct libgc {
	void (*init)(void);

	/* The rest may be NULL in an old libgc. These take the allocation lock. */
	void (*set_callback)(GC_on_collection_event_proc callback);
	GC_on_collection_event_proc (*get_callback)(void);
	void *(*call_with_lock)(GC_fn_type function, void *data);

	/* These take none, so a callback may use them. */
	unsigned int (*version)(void);
	GC_word (*gc_no)(void);
	size_t (*heap_bytes)(void);
	size_t (*free_bytes)(void);
	int (*is_incremental)(void);
};

/* The one that the code at `caller`, which may be NULL, would reach without the hook. */
bool libgc_find(struct libgc *gc, const void *caller);

#endif
