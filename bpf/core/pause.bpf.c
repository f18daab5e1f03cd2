#include "core/pause.h"

#include "core/clocks.h"
#include "core/collection.h"
#include "core/why.h"

const volatile __u32 explaining SEC(".rodata.why");

static const struct open_pause empty_pause;

static __always_inline struct open_pause *pause_open(struct target_slot *target, __u64 domain)
{
	struct pause_key key = { .target = target->id, .domain = domain };
	struct open_pause *pause;

	if (!domain) {
		target->main_pause_is_open = true;
		return main_pause_of(target);
	}
	pause = entry_within_quota(&open_pauses, &key, &empty_pause, &target->open_used,
				   target->open_quota);
	if (!pause)
		lose(target, LOSS_MAP_FULL);
	return pause;
}

static __always_inline void pause_forget(struct target_slot *target, __u64 domain)
{
	struct pause_key key = { .target = target->id, .domain = domain };

	if (domain) {
		entry_remove(&open_pauses, &key, &target->open_used);
		return;
	}
	*main_pause_of(target) = (struct open_pause){ 0 };
	/* The thread that begins the next one must find it cleared. */
	store_last(&target->main_pause_is_open, false);
}

GLOBAL(pause_begin, struct target_slot *target, __u64 domain, __u64 now_ns, __u64 operation,
       bool gc)
{
	struct open_pause *pause = target ? pause_open(target, domain) : NULL;

	if (!pause)
		return 0;
	if (pause->begin_ns)
		lose(target, LOSS_UNBALANCED);
	pause->begin_ns = now_ns;
	pause->reached_ns = 0;
	pause->event.operation = operation;
	pause->event.gc = gc;
	if (explaining)
		pause->watch = why_begin(target, pause->watch, now_ns);
	return 0;
}

int pause_resume(struct target_slot *target, __u64 domain, __u64 begin_ns)
{
	struct open_pause *pause = target ? pause_open(target, domain) : NULL;

	if (!pause)
		return 0;
	pause->begin_ns = begin_ns;
	if (begin_ns == target->earlier_begin_ns)
		pause->event.operation = target->earlier_operation;
	if (explaining)
		pause->watch = why_catch_up(target, begin_ns, 0);
	return 0;
}

int pause_keep_clocks(struct target_slot *target)
{
	const struct pause_clocks *clocks;
	struct open_pause *pause;
	__u32 operation;
	__u64 begin_ns;

	if (!target || !target->clocks_are_own)
		return 0;
	clocks = &target->clocks;
	begin_ns = clock_reading(clocks, clocks->begin_ns_at);
	if (begin_ns <= clock_reading(clocks, clocks->end_ns_at))
		return 0;
	pause = main_pause_of(target);
	pause->begin_ns = begin_ns;
	pause->reached_ns = clock_reading(clocks, clocks->reached_ns_at);
	if (READ_USER(&operation, clocks->operation_at))
		pause->event.operation = clocks->first_operation + operation;
	target->main_pause_is_open = true;
	return 0;
}

int pause_polls_workers(struct target_slot *target, __u64 domain)
{
	struct open_pause *pause = target ? pause_find(target, domain) : NULL;

	return explaining && pause && pause->watch ? why_polls(target, pause->watch) : 0;
}

int pause_reached(struct target_slot *target, __u64 domain, __u64 now_ns)
{
	struct open_pause *pause = target ? pause_find(target, domain) : NULL;

	if (!pause)
		return 0;
	pause->reached_ns = now_ns;
	return explaining && pause->watch ? why_reached(target, pause->watch, now_ns) : 0;
}

GLOBAL(pause_works_for, struct target_slot *target, __u64 domain, __u64 gc_id)
{
	struct open_pause *pause = target ? pause_open(target, domain) : NULL;
	struct open_collection *collection;
	__u64 count;

	if (!pause)
		return 0;
	count = pause->event.gc_count;
	for (__u32 i = 0; i < MAX_PAUSE_COLLECTIONS; i++)
		if (i < count && pause->event.gc_ids[i] == gc_id)
			return 0;
	barrier_var(count);
	if (count >= MAX_PAUSE_COLLECTIONS)
		return lose(target, LOSS_TOO_MANY);
	pause->event.gc_ids[count] = gc_id;
	pause->event.gc_count = count + 1;
	collection = collection_find(target, domain, gc_id);
	if (collection)
		collection->in_pause = true;
	return 0;
}

int pause_count_requester(struct target_slot *target, struct pause_event *event);

__noinline int pause_count_requester(struct target_slot *target, struct pause_event *event)
{
	struct count_key key = { .table = COUNT_REQUESTERS };

	if (!event)
		return 0;
	key.label = event->operation;
	__builtin_memcpy(key.thread, event->requester, sizeof(key.thread));
	return count_add(target, &key, event->header.duration_ns);
}

static __always_inline int pause_close(struct target_slot *target, struct open_pause *pause,
				       __u64 domain, __u64 end_ns)
{
	struct pause_event *event = &pause->event;
	bool whole =
		pause->begin_ns && pause->begin_ns <= end_ns && end_ns >= target->live_since_ns;
	bool reached = pause->reached_ns >= pause->begin_ns && pause->reached_ns <= end_ns;
	bool slow = whole && event_wanted(target, end_ns - pause->begin_ns);

	if (!domain)
		target->main_pause_ended_ns = end_ns;
	/* Its collections go first, so that a reader has them when the pause arrives. */
	for (__u32 i = 0; i < MAX_PAUSE_COLLECTIONS && i < event->gc_count; i++)
		collection_pause_ended(target, domain, event->gc_ids[i], slow);
	if (whole) {
		event->header.start_ns = pause->begin_ns;
		event->header.duration_ns = end_ns - pause->begin_ns;
		event->domain = domain;
		event->partial = pause->begin_ns < target->live_since_ns;
		if (event->partial)
			target->partial_begin_ns = pause->begin_ns;
		event->ttsp_ns = reached ? pause->reached_ns - pause->begin_ns : UNKNOWN_NS;
		histogram_count(target, HISTOGRAM_PAUSE, event->operation,
				event->header.duration_ns);
		if (reached)
			histogram_count(target, HISTOGRAM_TTSP, 0, event->ttsp_ns);
		if (event->requester[0])
			pause_count_requester(target, event);
	}
	if (explaining && pause->watch)
		why_end(target, pause->watch, whole ? event : NULL, slow);
	else if (slow)
		event_send(target, EVENT_PAUSE, event, sizeof(*event));
	pause_forget(target, domain);
	return 0;
}

GLOBAL(pause_end, struct target_slot *target, __u64 domain, __u64 now_ns)
{
	struct open_pause *pause = target ? pause_find(target, domain) : NULL;

	return pause ? pause_close(target, pause, domain, now_ns) : 0;
}

int pause_has_rest(struct target_slot *target, __u64 domain, __u64 rest_ns)
{
	struct open_pause *pause = target ? pause_find(target, domain) : NULL;

	if (!explaining || !pause || !pause->watch)
		return 0;
	why_has_rest(target, pause->watch, rest_ns);
	return (int)pause->watch;
}

int pause_begin_rest(struct target_slot *target, __u64 domain, __u64 watch, __u64 begin_ns,
		     __u64 operation)
{
	struct open_pause *pause = target ? pause_open(target, domain) : NULL;

	if (!pause)
		return 0;
	pause->begin_ns = begin_ns;
	pause->watch = watch;
	pause->event.operation = operation;
	return 0;
}

int pause_end_as(struct target_slot *target, __u64 domain, struct pause_account *account)
{
	struct open_pause *pause = target && account ? pause_open(target, domain) : NULL;

	if (!pause)
		return 0;
	pause->begin_ns = account->begin_ns;
	pause->reached_ns = account->reached_ns;
	pause->event.operation = account->operation;
	__builtin_memcpy(pause->event.requester, account->requester, THREAD_NAME_SIZE);
	if (explaining && !pause->watch)
		pause->watch = why_catch_up(target, account->begin_ns, account->reached_ns);
	return pause_close(target, pause, domain, account->end_ns);
}
