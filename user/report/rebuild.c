#include "report/rebuild.h"

#include "diagnose/advice.h"
#include "model/histogram.h"
#include "model/why.h"

#define AFTER_END GCTRACE_DELAY_COUNT

struct rebuild {
	struct tallies *tallies;
	struct maybe figures[FIGURE_COUNT];
	struct why why; /* only its sums */
	/* The pause with the longest wait of each cause, and the one with the longest after its
	 * end. */
	struct record *waited[AFTER_END + 1];
};

struct rebuild *rebuild_new(void)
{
	struct rebuild *rebuild = g_new0(struct rebuild, 1);

	rebuild->tallies = tallies_new();
	return rebuild;
}

void rebuild_free(struct rebuild *rebuild)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rebuild->waited); i++)
		record_free(rebuild->waited[i]);
	tallies_free(rebuild->tallies);
	g_free(rebuild);
}

static void count(struct rebuild *rebuild, enum histogram_kind kind, const char *label,
		  struct maybe ns)
{
	struct histogram like = { .name = histogram_name(kind), .label = label };

	if (ns.known)
		tallies_add(rebuild->tallies, &like, ns.value);
}

static void add_up(struct maybe *sum, struct maybe value)
{
	if (value.known)
		*sum = known(sum->value + value.value);
}

static const struct long_wait *wait_in(const struct record *pause, unsigned int cause)
{
	if (!pause)
		return NULL;
	if (cause == AFTER_END)
		return &pause->pause.why.wait_after_end;
	return pause->pause.why.waits.count ? why_wait(&pause->pause.why, cause) : NULL;
}

static void add_pause(struct rebuild *rebuild, const struct record *record)
{
	const struct pause *pause = &record->pause;

	count(rebuild, HISTOGRAM_PAUSE, pause->operation, pause->duration_ns);
	count(rebuild, HISTOGRAM_TTSP, NULL, pause->ttsp_ns);
	add_up(&rebuild->why.minor_faults, pause->why.minor_faults);
	add_up(&rebuild->why.major_faults, pause->why.major_faults);
	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		add_up(&rebuild->why.ns[cause], pause->why.ns[cause]);
	for (unsigned int cause = 0; cause <= AFTER_END; cause++) {
		const struct long_wait *wait = wait_in(record, cause);
		const struct long_wait *longest =
			wait ? wait_in(rebuild->waited[cause], cause) : NULL;

		if (wait && wait->duration_ns.value > (longest ? longest->duration_ns.value : 0)) {
			record_free(rebuild->waited[cause]);
			rebuild->waited[cause] = record_share(record);
		}
	}
}

static void add_collection(struct rebuild *rebuild, const struct collection *collection)
{
	count(rebuild, HISTOGRAM_COLLECTION, collection->kind, collection->duration_ns);
	for (size_t i = 0; i < collection->phases.count; i++) {
		const struct timed_phase *phase = &collection->phases.items[i];
		struct histogram like = {
			.name = histogram_name(HISTOGRAM_PHASE),
			.label = phase->name,
			.level = known(phase->level.value),
			.concurrent = phase->concurrent,
		};

		if (phase->duration_ns.known)
			tallies_add(rebuild->tallies, &like, phase->duration_ns.value);
	}
	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		if (figure_is_summed(i))
			add_up(&rebuild->figures[i], collection->figures[i]);
}

static void add_compile(struct rebuild *rebuild, const struct compile *compile)
{
	g_autofree char *both =
		compile->role ? g_strjoin(" ", compile->role, compile->result, NULL) : NULL;

	count(rebuild, HISTOGRAM_COMPILE, both ? both : compile->result, compile->duration_ns);
}

void rebuild_add(struct rebuild *rebuild, const struct record *event)
{
	switch (event->type) {
	case RECORD_PAUSE:
		add_pause(rebuild, event);
		break;
	case RECORD_COLLECTION:
		add_collection(rebuild, &event->collection);
		break;
	case RECORD_STALL:
		count(rebuild, HISTOGRAM_STALL, event->stall.kind, event->stall.duration_ns);
		break;
	case RECORD_STATUS:
		count(rebuild, HISTOGRAM_STATUS, event->status.from, event->status.duration_ns);
		break;
	case RECORD_COMPILE:
		add_compile(rebuild, &event->compile);
		break;
	default:
		break;
	}
}

size_t rebuild_histogram_count(const struct rebuild *rebuild)
{
	return tallies_count(rebuild->tallies);
}

static struct long_wait copy_wait(struct record *record, const struct long_wait *wait)
{
	struct long_wait copy = *wait;
	const char **texts[] = { &copy.cause,	   &copy.thread,  &copy.cgroup,
				 &copy.cpu_holder, &copy.syscall, &copy.file };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		*texts[i] = record_text(record, *texts[i]);
	copy.kernel_stack.items = NULL;
	copy.kernel_stack.count = 0;
	for (size_t i = 0; i < wait->kernel_stack.count; i++)
		*RECORD_APPEND(record, copy.kernel_stack) =
			record_text(record, wait->kernel_stack.items[i]);
	return copy;
}

struct record *rebuild_summary(const struct rebuild *rebuild, struct maybe gc_threads)
{
	struct record *record = record_new(RECORD_SUMMARY);
	struct summary *summary = &record->summary;

	tallies_store(rebuild->tallies, record);
	memcpy(summary->figures, rebuild->figures, sizeof(summary->figures));
	summary->why = rebuild->why;
	for (unsigned int cause = 0; cause <= AFTER_END; cause++) {
		const struct long_wait *wait = wait_in(rebuild->waited[cause], cause);

		if (wait && cause == AFTER_END)
			summary->why.wait_after_end = copy_wait(record, wait);
		else if (wait)
			*RECORD_APPEND(record, summary->why.waits) = copy_wait(record, wait);
	}
	why_set_verdict(record, &summary->why);
	summary->advice = record_keep(record, advice_for(&summary->why, gc_threads));
	return record;
}
