#include "core/activity.h"

int status_report(struct target_slot *target, __u32 from, __u32 to, __u64 since_ns, __u64 now_ns)
{
	struct status_event event = {
		.header = { .start_ns = now_ns, .duration_ns = UNKNOWN_NS },
		.from = from,
		.to = to,
	};

	if (!target)
		return 0;
	if (since_ns && since_ns <= now_ns) {
		event.header.duration_ns = now_ns - since_ns;
		histogram_count(target, HISTOGRAM_STATUS, NAME(NAME_STATUS, from),
				event.header.duration_ns);
	}
	/* A status is no delay, so --slower-than leaves all changes out. */
	return event_wanted(target, 0) ? event_send(target, EVENT_STATUS, &event, sizeof(event))
				       : 0;
}

int status_change(struct target_slot *target, __u32 from, __u32 to, __u64 now_ns)
{
	__u64 since_ns;

	if (!target)
		return 0;
	since_ns = target->status == from ? target->status_since_ns : 0;
	target->status = to;
	target->status_since_ns = now_ns;
	return status_report(target, from, to, since_ns, now_ns);
}

int compile_report(struct target_slot *target, struct compile_event *event)
{
	__u64 duration_ns;

	if (!target || !event)
		return 0;
	duration_ns = event->header.duration_ns;
	if (duration_ns != UNKNOWN_NS)
		histogram_count(target, HISTOGRAM_COMPILE,
				NAME(NAME_JIT, (__u64)event->role << 32 | event->result),
				duration_ns);
	if (!event_wanted(target, duration_ns == UNKNOWN_NS ? 0 : duration_ns))
		return 0;
	return event_send(target, EVENT_COMPILE, event, sizeof(*event));
}
