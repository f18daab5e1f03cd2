#include "diagnose/settings.h"

/* A heap is commonly sized at three times the live set. */
#define HEAP_TO_LIVE 3
/* ZGC and Shenandoah also need room for what is allocated during a cycle. */
#define CONCURRENT_HEAP_TO_LIVE 4
/* A smaller step than a fifth would not be worth a restart. */
#define LEAST_GROWTH 1.2
#define HEAP_STEP_BYTES (8 * MIB)
/* No heap comes near this, and a few times it still fit in 64 bits. */
#define MAX_BYTES (UINT64_C(1) << 56)

const struct flag *flag_named(const struct subject *subject, const char *name)
{
	static const struct flag none;

	for (size_t i = 0; i < subject->about->flags.count; i++)
		if (!g_strcmp0(subject->about->flags.items[i].name, name))
			return &subject->about->flags.items[i];
	return &none;
}

bool flag_is_off(const struct subject *subject, const char *name)
{
	const struct flag *flag = flag_named(subject, name);

	return flag->value.known && !flag->value.value;
}

bool flag_is_on(const struct subject *subject, const char *name)
{
	return flag_named(subject, name)->value.value != 0;
}

const struct memory_pool *pool_named(const struct subject *subject, enum gctrace_pool pool)
{
	static const struct memory_pool none;
	const pool_list_t *pools = &subject->summary->pools;

	for (size_t i = 0; i < pools->count; i++)
		if (!g_strcmp0(pools->items[i].name, words_of(gctranslate_pool, known(pool)).text))
			return &pools->items[i];
	return &none;
}

uint64_t gc_threads(const struct subject *subject)
{
	/* Server GC in .NET has a thread for each heap, and adapts their number to the load. */
	return subject->summary->figures[FIGURE_HEAP_COUNT].value
		       ?: subject->about->gc_threads.value;
}

uint64_t heap_limit_bytes(const struct subject *subject)
{
	const struct maybe *figures = subject->summary->figures;

	/* Go can drop its limit while it runs. */
	if (subject->profile->family == FAMILY_GO && figures[FIGURE_HEAP_AFTER].known)
		return MIN(figures[FIGURE_HEAP_MAX_BYTES].value, MAX_BYTES);
	return MIN(figures[FIGURE_HEAP_MAX_BYTES].value ?: subject->about->heap_max_bytes.value,
		   MAX_BYTES);
}

uint64_t old_room_bytes(const struct subject *subject)
{
	uint64_t limit = heap_limit_bytes(subject);

	if (!uses(subject, "Serial") && !uses(subject, "Parallel") && !uses(subject, "CMS"))
		return limit;
	/* An older log has no pools. By default the old generation is two thirds of the heap. */
	return MIN(pool_named(subject, GCTRACE_POOL_OLD)->max.value ?: limit / 3 * 2, limit);
}

uint64_t live_set_bytes(const struct subject *subject)
{
	size_t count = subject->summary->live_set.count;
	struct maybe latest = count ? subject->summary->live_set.items[count - 1].bytes
				    : subject->summary->figures[FIGURE_LIVE_BYTES];

	return MIN(latest.value, MAX_BYTES);
}

/* A limit may have been set after the attach. */
static struct limits memory_limit_of(const struct subject *subject)
{
	const struct delay *reclaim = delay_of(subject->summary, GCTRACE_PROCESS_CGROUP_RECLAIM);
	struct limits limits = subject->about->limits;
	struct maybe machine = subject->about->machine.memory_bytes;

	if (reclaim && reclaim->limit_bytes.known) {
		limits.memory_cgroup = reclaim->longest.cgroup;
		limits.memory_bytes = reclaim->limit_bytes;
	}
	if (!limits.memory_bytes.known ||
	    (machine.known && machine.value < limits.memory_bytes.value))
		return (struct limits){ .memory_bytes = machine };
	return limits;
}

uint64_t memory_bytes(const struct subject *subject)
{
	return MIN(memory_limit_of(subject).memory_bytes.value, MAX_BYTES);
}

const char *memory_cgroup(const struct subject *subject)
{
	return memory_limit_of(subject).memory_cgroup;
}

uint64_t largest_heap_bytes(const struct subject *subject)
{
	const struct profile *profile = subject->profile;
	uint64_t bytes = memory_bytes(subject);

	return excess(bytes, MAX((uint64_t)((double)bytes * profile->native_share),
				 profile->native_bytes));
}

void advise_larger_heap(const struct subject *subject, struct draft *draft)
{
	const struct profile *profile = subject->profile;
	const char *cgroup = memory_cgroup(subject);
	uint64_t limit = heap_limit_bytes(subject), memory = memory_bytes(subject);
	bool is_concurrent_jvm = profile->family == FAMILY_HOTSPOT && is_concurrent(subject);
	uint64_t times = is_concurrent_jvm ? CONCURRENT_HEAP_TO_LIVE : HEAP_TO_LIVE;
	uint64_t wanted = MAX(2 * limit, times * live_set_bytes(subject));
	g_autofree char *room =
		cgroup ? g_strdup_printf("cgroup %s allows", cgroup) : g_strdup("the machine has");

	if (!profile->heap_option || !limit) {
		sentence(draft->remedy, "Give it a larger heap, if there is memory for one.");
		return;
	}
	wanted += -wanted % HEAP_STEP_BYTES;
	if (memory)
		wanted = MIN(wanted,
			     largest_heap_bytes(subject) / HEAP_STEP_BYTES * HEAP_STEP_BYTES);
	if ((double)wanted < LEAST_GROWTH * (double)limit)
		sentence(draft->remedy, "A larger heap would not fit: %s only %s. %s first.", room,
			 BYTES(memory), cgroup ? "Raise that limit" : "Add memory");
	else if (memory)
		sentence(draft->remedy, "Raise the heap's limit: %s (%s %s).",
			 HEAP_SETTING(profile, wanted), room, BYTES(memory));
	else
		sentence(draft->remedy,
			 "Raise the heap's limit, if the machine has the memory: %s.",
			 HEAP_SETTING(profile, wanted));
}

void advise_heap_inspection(const struct subject *subject, struct draft *draft, const char *lead,
			    bool for_growth)
{
	const char *how = subject->profile->to_see_the_heap;

	if (subject->profile->family != FAMILY_HOTSPOT)
		sentence(draft->remedy, "%s%s%s%s.", lead, how ? " with " : "", how ?: "",
			 for_growth ? ", by looking twice" : "");
	else if (uses(subject, "CMS")) /* whose heap `gctrace heap` cannot read */
		sentence(draft->remedy,
			 "%s with jcmd %" PRIu64
			 " GC.class_histogram, which stops the JVM while it runs.",
			 lead, subject->pid);
	else
		sentence(draft->remedy, "%s: gctrace heap -p %" PRIu64 "%s", lead, subject->pid,
			 for_growth ? " -i 30s" : "");
}
