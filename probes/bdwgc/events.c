/*
 * GC_EVENT_START and GC_EVENT_END do not bound a collection: an incremental one has neither, and
 * an abandoned one has no end. So a collection runs from its first stop to the end of its reclaim.
 */
#include "events.h"

#include <gctrace/probes.h>
#include <stdio.h>

#define DOMAIN 0

GCTRACE_DEFINE_RUNTIME("bdwgc", "", "mark-sweep");

/* Kept while nobody traces, too, since a tracer may come at any moment. */
static struct {
	uint64_t gc_id;
	bool full_requested;
	bool collecting;
	bool paused;
	bool stops_threads; /* a libgc built without threads has no events for that */
	bool marking;
} now;

void events_describe(const struct libgc *gc, const char *problem)
{
	unsigned int number = gc ? gc->version() : 0;
	char version[16] = "";

	if (gc)
		snprintf(version, sizeof(version), "%u.%u.%u", number >> 16, number >> 8 & 0xff,
			 number & 0xff);
	GCTRACE_RUNTIME(NULL, version, gc ? "mark-sweep" : problem);
}

static uint64_t used_bytes(const struct libgc *gc)
{
	return gc->heap_bytes() - gc->free_bytes();
}

static bool is_incremental(const struct libgc *gc)
{
	return gc->is_incremental && gc->is_incremental();
}

static void begin_pause(const struct libgc *gc)
{
	if (!now.collecting) {
		bool in_steps = !now.full_requested && is_incremental(gc);

		now.collecting = true;
		now.gc_id = gc->gc_no() + 1; /* libgc counts it once the marking is complete */
		GCTRACE_COLLECTION_BEGIN(DOMAIN, now.gc_id,
					 in_steps ? GCTRACE_KIND_CONCURRENT : GCTRACE_KIND_FULL,
					 NULL, used_bytes(gc), in_steps ? GCTRACE_CONCURRENT : 0);
	}
	now.paused = true;
	GCTRACE_PAUSE_BEGIN(DOMAIN, "World-stopped marking", now.gc_id);
}

static void end_marking(void)
{
	if (now.marking)
		GCTRACE_PHASE_END(DOMAIN, now.gc_id);
	now.marking = false;
}

static void end_pause(const struct libgc *gc)
{
	if (!now.paused)
		return;
	now.paused = false;
	GCTRACE_PAUSE_END(DOMAIN);
	if (gc->gc_no() == now.gc_id)
		return;
	/* The marking was cut short. Only an incremental collector takes it up again. */
	now.full_requested = false;
	now.collecting = is_incremental(gc);
	if (!now.collecting)
		GCTRACE_COLLECTION_END(DOMAIN, now.gc_id, GCTRACE_UNKNOWN);
}

static void begin_marking(const struct libgc *gc)
{
	end_marking();
	if (!now.stops_threads)
		begin_pause(gc);
	now.marking = true;
	GCTRACE_PHASE_BEGIN(DOMAIN, now.gc_id, "Mark", 0);
}

static void end_collection(const struct libgc *gc)
{
	now.collecting = false;
	GCTRACE_PHASE_END(DOMAIN, now.gc_id);
	GCTRACE_COLLECTION_END(DOMAIN, now.gc_id, used_bytes(gc));
}

void events_report(const struct libgc *gc, GC_EventType event)
{
	switch (event) {
	case GC_EVENT_START:
	case GC_EVENT_END:
		now.full_requested = event == GC_EVENT_START;
		break;
	case GC_EVENT_PRE_STOP_WORLD:
		now.stops_threads = true;
		begin_pause(gc);
		break;
	case GC_EVENT_POST_STOP_WORLD:
		GCTRACE_PAUSE_REACHED(DOMAIN);
		break;
	case GC_EVENT_MARK_START:
		begin_marking(gc);
		break;
	case GC_EVENT_MARK_END:
		end_marking();
		if (!now.stops_threads)
			end_pause(gc);
		break;
	case GC_EVENT_PRE_START_WORLD:
		end_marking();
		break;
	case GC_EVENT_POST_START_WORLD:
		end_pause(gc);
		break;
	case GC_EVENT_RECLAIM_START:
		GCTRACE_PHASE_BEGIN(DOMAIN, now.gc_id, "Reclaim", 0);
		break;
	case GC_EVENT_RECLAIM_END:
		end_collection(gc);
		break;
	default:
		break;
	}
}
