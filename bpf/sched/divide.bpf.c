/* Shares one explanation out between a pause and the rest that follows it: see pause_end_late(). */
#include "sched/explain.h"
#include "sched/span.h"
#include "sched/spent.h"

DECLARE_GLOBAL(rest_take, struct watch *watch);

/* Moves the causes in `watch->sum` from the pause to its rest, as far as that lacks them. */
__noinline GLOBAL(rest_take, struct watch *watch)
{
	struct spent *why;

	if (!watch)
		return 0;
	why = &watch->event.why.spent;
	FOR_EACH_CAUSE (cause) {
		watch->sum.ns[cause] = least(watch->sum.ns[cause], why->ns[cause]);
		why->ns[cause] += watch->rest.ns[cause];
	}
	spent_blend(&watch->rest, &watch->sum, excess(watch->rest_ns, spent_busy_ns(&watch->rest)));
	FOR_EACH_CAUSE (cause)
		why->ns[cause] -= watch->rest.ns[cause];
	return 0;
}

DECLARE_GLOBAL(wait_divide, struct watch *watch, __u64 index, __u64 end_ns, __u64 duration_ns);

/* A wait goes to the part that has most of it. */
__noinline GLOBAL(wait_divide, struct watch *watch, __u64 index, __u64 end_ns, __u64 duration_ns)
{
	struct wait *wait;
	bool is_in_rest;

	barrier_var(index);
	if (!watch || index >= WAIT_COUNT)
		return 0;
	wait = &watch->event.why.waits[index];
	is_in_rest = wait->start_ns + wait->duration_ns / 2 >= end_ns;
	watch->rest_wait_ns[index] = is_in_rest ? least(wait->duration_ns, watch->rest_ns) : 0;
	wait->duration_ns = is_in_rest ? 0 : least(wait->duration_ns, duration_ns);
	return 0;
}

/*
 * The coordinator's own delays in the rest are known. There is hardly any work left by then, so
 * the remainder is the delays of other threads, and only then running.
 */
__noinline GLOBAL(watch_divide, struct watch *watch, __u64 end_ns, __u64 duration_ns)
{
	if (!watch)
		return 0;
	watch->rest = (struct spent){ 0 };
	history_sum(watch, end_ns, end_ns + watch->rest_ns);
	watch->sum.ns[GCTRACE_DELAY_RUNNING] = 0;
	rest_take(watch);

	watch->sum = watch->event.why.spent;
	watch->sum.ns[GCTRACE_DELAY_RUNNING] = watch->sum.ns[GCTRACE_DELAY_LATE_THREAD] = 0;
	watch->sum.ns[GCTRACE_DELAY_UNEXPLAINED] = 0;
	rest_take(watch);

	watch->sum = watch->event.why.spent;
	rest_take(watch);

	for (__u32 i = 0; i < WAIT_COUNT; i++)
		wait_divide(watch, i, end_ns, duration_ns);
	watch->rest_holder_count = watch->event.why.holder_count;
	return 0;
}

__noinline GLOBAL(watch_explain_rest, struct watch *watch)
{
	struct explanation *why;

	if (!watch)
		return false;
	why = &watch->event.why;
	CLEAR_BETWEEN(watch, event.why.spent, event.why.waits);
	why->spent = watch->rest;
	for (__u32 i = 0; i < WAIT_COUNT; i++)
		why->waits[i].duration_ns = watch->rest_wait_ns[i];
	why->holder_count = watch->rest_holder_count;
	return watch->has_waits && settle_waits(why);
}
