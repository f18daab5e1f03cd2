#include "model/why.h"

#include <gctrace/translate.h>
#include <stdlib.h>

/* While they are added up. Past that, a new one takes the place of the smallest. */
#define HOLDERS_COUNTED 64

uint64_t why_total_ns(const struct why *why)
{
	uint64_t total_ns = 0;

	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		total_ns += why->ns[cause].value;
	return total_ns;
}

size_t why_rank(const struct why *why, enum gctrace_delay ranked[GCTRACE_DELAY_COUNT])
{
	size_t count = 0;

	for (enum gctrace_delay cause = 0; cause < GCTRACE_DELAY_COUNT; cause++) {
		uint64_t ns = why->ns[cause].value;
		size_t at = count;

		if (!ns)
			continue;
		for (count++; at && why->ns[ranked[at - 1]].value < ns; at--)
			ranked[at] = ranked[at - 1];
		ranked[at] = cause;
	}
	return count;
}

void why_set_verdict(struct record *record, struct why *why)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];

	if (why_rank(why, ranked))
		why->verdict = record_translate(record, gctranslate_delay, ranked[0]);
}

const struct long_wait *why_wait(const struct why *why, enum gctrace_delay cause)
{
	char name[GCTRANSLATE_MAX];

	gctranslate_delay(name, sizeof(name), cause);
	for (size_t i = 0; i < why->waits.count; i++)
		if (!g_strcmp0(why->waits.items[i].cause, name))
			return &why->waits.items[i];
	return NULL;
}

struct long_wait why_copy_wait(struct record *record, const struct long_wait *wait)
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

const char *why_awaited_thread(const struct why *why)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	size_t count = why_rank(why, ranked);
	/* What came before the attach is unexplained, however well the rest is known. */
	size_t first = count > 1 && ranked[0] == GCTRACE_DELAY_UNEXPLAINED;
	const struct long_wait *wait = count ? why_wait(why, ranked[first]) : NULL;

	return wait && wait->thread ? wait->thread : why->last_thread;
}

void why_add_holder(struct record *record, struct why *why, const struct cpu_holder *holder)
{
	struct cpu_holder *place = NULL;

	for (size_t i = 0; i < why->cpu_holders.count; i++) {
		struct cpu_holder *each = &why->cpu_holders.items[i];

		if (each->is_own == holder->is_own && !g_strcmp0(each->name, holder->name)) {
			each->held_ns.value += holder->held_ns.value;
			return;
		}
		if (!place || each->held_ns.value < place->held_ns.value)
			place = each;
	}
	if (!place || why->cpu_holders.count < HOLDERS_COUNTED)
		place = RECORD_APPEND(record, why->cpu_holders);
	else
		g_ptr_array_remove_fast(record->owned, (char *)place->name);
	*place = (struct cpu_holder){ record_text(record, holder->name), holder->is_own,
				      known(holder->held_ns.value) };
}

void why_add_holders(struct record *record, struct why *why, const struct why *more)
{
	for (size_t i = 0; i < more->cpu_holders.count; i++)
		why_add_holder(record, why, &more->cpu_holders.items[i]);
}

static int holder_order(const void *first, const void *second)
{
	const struct cpu_holder *a = first, *b = second;

	if (a->held_ns.value != b->held_ns.value)
		return a->held_ns.value > b->held_ns.value ? -1 : 1;
	return g_strcmp0(a->name, b->name);
}

void why_rank_holders(struct why *why)
{
	struct long_wait *wait = (struct long_wait *)why_wait(why, GCTRACE_DELAY_RUNQUEUE);

	if (!why->cpu_holders.count)
		return;
	qsort(why->cpu_holders.items, why->cpu_holders.count, sizeof(struct cpu_holder),
	      holder_order);
	why->cpu_holders.count = MIN(why->cpu_holders.count, MAX_CPU_HOLDERS);
	if (!wait)
		return;
	wait->cpu_holder = why->cpu_holders.items[0].name;
	wait->cpu_holder_is_own = why->cpu_holders.items[0].is_own;
}

uint64_t why_kernel_ns(const struct why *why)
{
	uint64_t total_ns = 0;

	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++)
		total_ns += why->kernel_ns[work].value;
	return total_ns;
}

void why_add_sums(struct why *why, const struct why *more)
{
	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		add_up(&why->ns[cause], more->ns[cause]);
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++)
		add_up(&why->kernel_ns[work], more->kernel_ns[work]);
	add_up(&why->minor_faults, more->minor_faults);
	add_up(&why->major_faults, more->major_faults);
}

static void keep_greater(struct maybe *kept, const struct maybe *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (values[i].value > kept[i].value)
			kept[i] = values[i];
}

void why_keep_longest(struct summary *summary, const struct why *pause)
{
	keep_greater(summary->why_max_ns, pause->ns, GCTRACE_DELAY_COUNT);
	keep_greater(summary->kernel_max_ns, pause->kernel_ns, GCTRACE_KERNEL_WORK_COUNT);
}
