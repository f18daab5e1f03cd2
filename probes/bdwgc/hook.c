/*
 * libgc has room for one collection callback. The hook takes that place, and stands in for the
 * setter and the getter, so that the program still has a callback of its own and sees no other.
 * It stands in for GC_init() to learn of a libgc that is loaded later.
 */
#include "events.h"

#include <errno.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

static atomic_flag claimed = ATOMIC_FLAG_INIT;
static struct libgc hooked;
static _Atomic(void (*)(void)) hooked_init; /* set once `hooked` is in use */
static _Atomic(GC_on_collection_event_proc) program_callback;

/* The program's callback counts towards a pause only while the threads really are stopped. */
static void on_event(GC_EventType event)
{
	GC_on_collection_event_proc callback = program_callback;

	if (event != GC_EVENT_PRE_STOP_WORLD)
		events_report(&hooked, event);
	if (callback)
		callback(event);
	if (event == GC_EVENT_PRE_STOP_WORLD)
		events_report(&hooked, event);
}

static void install(const struct libgc *gc)
{
	if (!gc->set_callback || !gc->get_callback || !gc->call_with_lock || !gc->version ||
	    !gc->gc_no || !gc->heap_bytes || !gc->free_bytes) {
		events_describe(NULL, "none (this libgc has no collection events)");
		return;
	}
	hooked = *gc;
	program_callback = gc->get_callback();
	hooked_init = gc->init;
	gc->set_callback(on_event);
	events_describe(gc, NULL);
}

/* Finds the caller's libgc, and hooks it if it is the first. */
static bool reach(struct libgc *gc, const void *caller)
{
	int saved_errno = errno;
	bool found = libgc_find(gc, caller);

	if (found && !atomic_flag_test_and_set(&claimed))
		install(gc);
	errno = saved_errno;
	return found;
}

__attribute__((constructor)) static void on_load(void)
{
	struct libgc gc;

	if (!reach(&gc, NULL) && !hooked_init)
		events_describe(NULL, "none (libgc is not loaded)");
}

EXPORTED void GC_init(void)
{
	struct libgc gc;

	if (reach(&gc, CALLER))
		gc.init();
}

static void *keep_callback(void *callback)
{
	program_callback = callback;
	return NULL;
}

/* Under the lock, as in libgc, so that no callback is changed in the middle of a collection. */
EXPORTED void GC_set_on_collection_event(GC_on_collection_event_proc callback)
{
	struct libgc gc;

	if (!reach(&gc, CALLER))
		return;
	if (gc.init == hooked_init)
		gc.call_with_lock(keep_callback, callback);
	else if (gc.set_callback)
		gc.set_callback(callback);
}

EXPORTED GC_on_collection_event_proc GC_get_on_collection_event(void)
{
	struct libgc gc;

	if (!reach(&gc, CALLER))
		return NULL;
	if (gc.init == hooked_init)
		return program_callback;
	return gc.get_callback ? gc.get_callback() : NULL;
}
