#include "runtime/dotnet/sites.h"

/* do_post_gc() calls about twenty functions. */
#define MAX_CALLEES 128

/* The index of the first xref in the basic block of the one at `index`: they all run, or none. */
static guint block_start(const GArray *xrefs, guint index)
{
	uint64_t from = XREF_AT(xrefs, index)->from, start = 0;

	for (guint i = 0; i < xrefs->len; i++) {
		const struct xref *jump = XREF_AT(xrefs, i);

		if (jump->kind == XREF_JUMP && jump->from < from)
			start = MAX(start, jump->from + 1);
		if (jump->kind == XREF_JUMP && jump->target <= from)
			start = MAX(start, jump->target);
	}
	while (index && XREF_AT(xrefs, index - 1)->from >= start)
		index--;
	return index;
}

/* The last write of that size among the xrefs from `first` up to `end`; `end` if there is none. */
static guint last_write(const GArray *xrefs, guint first, guint end, size_t size)
{
	for (guint i = end; i-- > first;)
		if (XREF_AT(xrefs, i)->kind == XREF_WRITE && XREF_AT(xrefs, i)->size == size)
			return i;
	return end;
}

/*
 * ThreadSuspend::SuspendEE() stores the reason and calls SetGCInProgress(). Once the threads have
 * stopped, it hands the event GCSuspendEEEnd to each tracing system, and sets a flag of one byte.
 */
static struct suspension_site as_suspend_ee(const GArray *xrefs)
{
	const struct xref *call =
		xrefs_find(xrefs, XREF_VIRTUAL_CALL, SET_IN_PROGRESS_SLOT * sizeof(uint64_t));

	if (!call)
		return (struct suspension_site){ 0 };

	guint begin = (guint)(call - XREF_AT(xrefs, 0));
	guint reason = last_write(xrefs, block_start(xrefs, begin), begin, sizeof(uint32_t));
	guint flag = last_write(xrefs, begin, xrefs->len, sizeof(uint8_t));

	if (reason == begin || flag == xrefs->len || block_start(xrefs, flag) <= begin)
		return (struct suspension_site){ 0 };
	for (guint i = block_start(xrefs, flag); i < flag; i++)
		if (XREF_AT(xrefs, i)->kind == XREF_CALL)
			return (struct suspension_site){ XREF_AT(xrefs, i)->target,
							 XREF_AT(xrefs, reason)->target };
	return (struct suspension_site){ 0 };
}

/* A linker folds functions with the same code into one, which then runs at other times too. */
static bool has_one_caller(const struct functions *functions, uint64_t entry)
{
	g_autoptr(GArray) callers = functions_with_xref(functions, XREF_CALL, entry);

	return callers->len == 1 && functions_has_entry(functions, entry);
}

struct suspension_site suspension_site_find(const struct functions *functions)
{
	g_autoptr(GArray) callers = functions_with_xref(functions, XREF_VIRTUAL_CALL,
							SET_IN_PROGRESS_SLOT * sizeof(uint64_t));
	struct suspension_site site = { 0 };
	unsigned int found = 0;

	for (guint i = 0; i < callers->len; i++) {
		g_autoptr(GArray) xrefs =
			functions_xrefs(functions, g_array_index(callers, uint64_t, i));
		struct suspension_site candidate = as_suspend_ee(xrefs);

		if (candidate.entry) {
			site = candidate;
			found++;
		}
	}
	return found == 1 && has_one_caller(functions, site.entry) ? site
								   : (struct suspension_site){ 0 };
}

static bool refers_to(const GArray *xrefs, uint64_t variable)
{
	return xrefs_find(xrefs, XREF_ADDRESS, variable) ||
	       xrefs_find(xrefs, XREF_READ, variable) || xrefs_find(xrefs, XREF_WRITE, variable);
}

/* The only one of a function's callees that refers to the variable, or 0. */
static uint64_t callee_using(const struct functions *functions, const GArray *xrefs,
			     uint64_t variable)
{
	unsigned int callees = 0;
	uint64_t found = 0;

	for (guint i = 0; i < xrefs->len; i++) {
		const struct xref *call = XREF_AT(xrefs, i);

		if (call->kind != XREF_CALL || call->target == found)
			continue;
		if (++callees > MAX_CALLEES)
			return 0;

		g_autoptr(GArray) inner = functions_xrefs(functions, call->target);

		if (!refers_to(inner, variable))
			continue;
		if (found)
			return 0;
		found = call->target;
	}
	return found;
}

/*
 * gc_heap::do_post_gc() fills in the record of a collection, and adds its pause to the total. It
 * takes that pause from two variables that are declared just before the total. Then it calls
 * GCHeap::UpdatePostGCCounters().
 */
struct collection_end_site collection_end_site_find(const struct functions *functions,
						    const struct collector *collector)
{
	uint64_t total_at = collector->variables.paused_us_at;
	struct collection_end_site site = { .begin_us_at = total_at - 2 * sizeof(uint64_t),
					    .end_us_at = total_at - sizeof(uint64_t) };
	g_autoptr(GArray) writers = functions_with_xref(functions, XREF_WRITE, total_at);
	g_autoptr(GArray) post_gc = NULL;

	for (guint i = 0; i < writers->len; i++) {
		g_autoptr(GArray) xrefs =
			functions_xrefs(functions, g_array_index(writers, uint64_t, i));

		if (!refers_to(xrefs, collector->variables.full_info_at) ||
		    !refers_to(xrefs, site.begin_us_at) || !refers_to(xrefs, site.end_us_at))
			continue;
		if (post_gc)
			return (struct collection_end_site){ 0 };
		post_gc = g_steal_pointer(&xrefs);
	}
	site.entry = post_gc ? callee_using(functions, post_gc, collector->counters_at) : 0;
	return site.entry ? site : (struct collection_end_site){ 0 };
}
