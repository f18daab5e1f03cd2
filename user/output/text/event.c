#include "output/text/event.h"

#include "output/text/evacuation.h"
#include "output/text/heap.h"
#include "output/text/row.h"
#include "output/text/title.h"
#include "output/text/why.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static void put_stack(const struct writer *writer, const char *const *frames, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		put(writer, DETAIL_INDENT "  at %s", frames[i]);
		end_line(writer);
	}
}

/* A humongous allocation is the program's doing, and so is always shown. */
static void put_trigger(const struct writer *writer, const struct collection *collection)
{
	if ((writer->style->phases || collection->trigger_is_humongous) &&
	    collection->trigger_thread) {
		put(writer, DETAIL_INDENT "triggered by thread \"%s\"", collection->trigger_thread);
		if (collection->figures[FIGURE_TRIGGER_BYTES].known)
			put(writer, " allocating %s",
			    SIZE(collection->figures[FIGURE_TRIGGER_BYTES]));
		end_line(writer);
	}
	put_stack(writer, collection->trigger_stack.items, collection->trigger_stack.count);
}

static void put_details(const struct writer *writer, const struct collection *collection)
{
	put_trigger(writer, collection);
	if (!writer->style->phases)
		return;
	put_pools(writer, collection);
	if (collection->figures[FIGURE_OBJECTS_COLLECTED].known) {
		put(writer, DETAIL_INDENT "objects collected: %" PRIu64,
		    collection->figures[FIGURE_OBJECTS_COLLECTED].value);
		end_line(writer);
	}
	for (size_t i = 0; i < collection->phases.count; i++) {
		const struct timed_phase *phase = &collection->phases.items[i];

		put(writer, DETAIL_INDENT "%7s  %*s", DURATION(phase->duration_ns),
		    2 * (int)MIN(phase->level.value, 16), "");

		int name_column = line_column(writer);

		put(writer, "%s%s  ", phase->name ?: "?",
		    phase->concurrent ? "  (concurrent)" : "");
		if (phase->workers.value > 1)
			put_phrase(writer, "(longest of %" PRIu64 " workers)",
				   phase->workers.value);
		end_wrapped(writer, name_column + HANGING_INDENT);
	}
	put_evacuation(writer, DETAIL_INDENT "evacuation: ", collection->figures);
}

static void put_pause(const struct writer *writer, const struct record *record)
{
	const struct pause *pause = &record->pause;
	size_t count = pause->collections.count;
	g_autofree char *title = pause_title(record);
	g_autoptr(GString) ids = g_string_new(NULL);
	struct row row = {
		.event = title,
		.domain = pause->domain,
		.stopped_ns = pause->duration_ns,
		.ttsp_ns = pause->ttsp_ns,
		.first = count ? pause->collections.items[0] : NULL,
		.last = count ? pause->collections.items[count - 1] : NULL,
	};

	for (size_t i = 0; i < pause->gc_ids.count; i++)
		g_string_append_printf(ids, "%s%" PRIu64, i ? "," : "", pause->gc_ids.items[i]);
	if (ids->len || pause->gc)
		row.gc_ids = ids->len ? ids->str : "GC";
	put_main_causes(writer, pause);
	end_row(writer, record, &row);
	put_wait_after_pause(writer, pause);
	if (pause->partial) {
		put(writer, DETAIL_INDENT "it began before the attach");
		end_line(writer);
	}
	if (pause->requester) {
		put(writer, DETAIL_INDENT "requested by thread \"%s\"", pause->requester);
		end_line(writer);
	}
	put_stack(writer, pause->requester_stack.items, pause->requester_stack.count);
	for (size_t i = 0; i < count; i++)
		put_details(writer, pause->collections.items[i]);
}

static void put_collection(const struct writer *writer, const struct record *record)
{
	const struct collection *collection = &record->collection;
	g_autofree char *title = collection_title(collection);
	g_autofree char *id = g_strdup_printf("%" PRIu64, collection->gc_id.value);
	struct row row = {
		.gc_ids = id,
		.event = title,
		.domain = collection->domain,
		.first = collection,
		.last = collection,
	};

	if (collection->duration_ns.known)
		put_phrase(writer, collection->concurrent ? "ran %s concurrently" : "took %s",
			   DURATION(collection->duration_ns));
	if (collection->partial) {
		put(writer, "%s", collection->duration_ns.known ? " " : "");
		put_phrase(writer, "(began before the attach)");
	}
	end_row(writer, record, &row);
	put_details(writer, collection);
}

static void put_stall(const struct writer *writer, const struct record *record)
{
	const struct stall *stall = &record->stall;

	if (stall->lower_bound)
		put(writer, "at least, in all threads together; the runtime does not say which");
	else
		put(writer, "only thread \"%s\"", stall->thread ? stall->thread : "?");
	if (stall->count.value > 1)
		put(writer, ", in %" PRIu64 " short waits", stall->count.value);
	if (stall->bytes.known)
		put(writer, ", allocating %s", SIZE(stall->bytes));
	if (stall->unfinished)
		put(writer, " (unfinished)");
	end_row(writer, record,
		&(struct row){ .event = stall->kind, .stopped_ns = stall->duration_ns });
}

static void put_status(const struct writer *writer, const struct record *record)
{
	const struct status *status = &record->status;

	put(writer, "%s > %s", status->from, status->to);
	if (status->duration_ns.known)
		put(writer, " after %s", DURATION(status->duration_ns));
	end_row(writer, record, &(struct row){ .event = "Concurrent status" });
}

static void put_compile(const struct writer *writer, const struct record *record)
{
	const struct compile *compile = &record->compile;

	put(writer, "%s", compile->method ? compile->method : "?");
	if (compile->tier.known)
		put(writer, ", tier %" PRIu64, compile->tier.value);
	if (compile->role)
		put(writer, ", profile %s", compile->role);
	put(writer, ": %s", compile->result);
	if (compile->duration_ns.known)
		put(writer, " in %s", DURATION(compile->duration_ns));
	end_row(writer, record, &(struct row){ .event = "Compile" });
}

static void put_jvmti(const struct writer *writer, const struct record *record)
{
	const struct jvmti *jvmti = &record->jvmti;

	put(writer, "%s", jvmti->event ? jvmti->event : "?");
	if (jvmti->phase)
		put(writer, " in %s", jvmti->phase);
	if (jvmti->thread_state)
		put(writer, ", thread %s", jvmti->thread_state);
	if (jvmti->error)
		put(writer, ": %s", jvmti->error);
	end_row(writer, record, &(struct row){ .event = "JVMTI event" });
}

static void put_detach(const struct writer *writer, const struct record *record)
{
	const struct detach *detach = &record->detach;
	const char *signal =
		detach->signal.value < NSIG ? sigabbrev_np((int)detach->signal.value) : NULL;

	if (!g_strcmp0(detach->reason, "stopped"))
		return;
	put(writer, "pid %" PRIu64 " %s", record->pid.value,
	    g_strcmp0(detach->reason, "exec") ? "exited" : "became another program");
	if (detach->exit_code.known)
		put(writer, " with code %" PRIu64, detach->exit_code.value);
	if (detach->signal.known)
		put(writer, " on signal %" PRIu64, detach->signal.value);
	if (detach->signal.known && signal)
		put(writer, " (SIG%s)", signal);
	if (detach->oom_killed)
		put(writer, ": the kernel killed it for lack of memory");
	end_line(writer);
}

void text_event(const struct writer *writer, const struct record *record)
{
	switch (record->type) {
	case RECORD_PAUSE:
	case RECORD_OPEN_PAUSE:
		put_pause(writer, record);
		break;
	case RECORD_COLLECTION:
		if (!record->collection.joined)
			put_collection(writer, record);
		break;
	case RECORD_STALL:
		put_stall(writer, record);
		break;
	case RECORD_STATUS:
		put_status(writer, record);
		break;
	case RECORD_COMPILE:
		put_compile(writer, record);
		break;
	case RECORD_JVMTI:
		put_jvmti(writer, record);
		break;
	case RECORD_DETACH:
		put_detach(writer, record);
		break;
	default:
		break;
	}
}
