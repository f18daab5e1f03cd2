#include "trace/backlog.h"

#include "trace/decode.h"

/* False if it has to wait. */
static bool pass_on(struct backlog *backlog, const struct event_header *event, size_t size)
{
	struct target *target = backlog->target;
	g_autoptr(record_t) record = decode_event(target, event, size);
	enum lookups_outcome outcome = lookups_settle(target->lookups);

	if (outcome == LOOKUPS_PENDING)
		return false;
	if (outcome == LOOKUPS_HUNG)
		__atomic_fetch_add(&target->slot->lost[LOSS_TARGET_HUNG], 1, __ATOMIC_RELAXED);
	target->slot->drained_bytes += RING_BYTES(size);
	if (record)
		backlog->take(g_steal_pointer(&record), backlog->context);
	return true;
}

void backlog_add(struct backlog *backlog, const struct event_header *event, size_t size)
{
	backlog->received_bytes += RING_BYTES(size);
	if (event->type == EVENT_ALLOCATION) {
		sampling_add(backlog->target->sampling, (const void *)event, size);
		backlog->target->slot->drained_bytes += RING_BYTES(size);
	} else if (backlog->waiting.length || !pass_on(backlog, event, size)) {
		g_queue_push_tail(&backlog->waiting, g_bytes_new(event, size));
	}
}

void backlog_add_own(struct backlog *backlog, const struct event_header *event, size_t size)
{
	__atomic_fetch_add(&backlog->target->slot->queued_bytes, RING_BYTES(size),
			   __ATOMIC_RELAXED);
	backlog_add(backlog, event, size);
}

bool backlog_advance(struct backlog *backlog)
{
	for (GBytes *first; (first = g_queue_peek_head(&backlog->waiting));) {
		if (!pass_on(backlog, g_bytes_get_data(first, NULL), g_bytes_get_size(first)))
			return false;
		g_bytes_unref(g_queue_pop_head(&backlog->waiting));
	}
	lookups_pass_samples(backlog->target->lookups);
	return true;
}

bool backlog_has_all(const struct backlog *backlog)
{
	return backlog->received_bytes >= backlog->target->slot->queued_bytes;
}
