#include "trace/stalls.h"

#include "abi/open.h"

#include <string.h>

struct stall_sums {
	GHashTable *reported; /* a struct stall_sum for the GBytes of each key */
	uint64_t count;
	uint64_t at_ns;
};

struct stall_sums *stall_sums_new(void)
{
	struct stall_sums *sums = g_new0(struct stall_sums, 1);

	sums->reported = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					       (GDestroyNotify)g_bytes_unref, g_free);
	return sums;
}

void stall_sums_free(struct stall_sums *sums)
{
	g_hash_table_unref(sums->reported);
	g_free(sums);
}

struct reporting {
	struct stall_sums *sums;
	struct backlog *backlog;
};

static void report_growth(const void *entry_key, const void *value, void *context)
{
	const struct reporting *job = context;
	const struct target_slot *slot = job->backlog->target->slot;
	const struct stall_sum_key *key = entry_key;
	const struct stall_sum *sum = value;
	g_autoptr(GBytes) name = g_bytes_new(key, sizeof(*key));
	const struct stall_sum *before =
		g_hash_table_lookup(job->sums->reported, name) ?: &(const struct stall_sum){ 0 };
	struct stall_event event = {
		.header = { slot->id, EVENT_STALL, MAX(job->sums->at_ns, slot->live_since_ns),
			    sum->sum_ns - before->sum_ns },
		.kind = key->kind,
		.count = (uint32_t)(sum->count - before->count),
	};

	if (!event.count)
		return;
	memcpy(event.thread, key->thread, sizeof(event.thread));
	g_hash_table_insert(job->sums->reported, g_steal_pointer(&name),
			    g_memdup2(sum, sizeof(*sum)));
	if (event_wanted(slot, event.header.duration_ns))
		backlog_add_own(job->backlog, &event.header, sizeof(event));
}

void stall_sums_report(struct stall_sums *sums, struct backlog *backlog)
{
	const struct target *target = backlog->target;
	uint64_t now_ns = kernel_clock_ns(), count = target->slot->summed_stalls;

	if (count != sums->count)
		kernel_each_entry(target->kernel, "stall_sums", target->slot->id, report_growth,
				  &(struct reporting){ sums, backlog });
	sums->count = count;
	sums->at_ns = now_ns;
}

struct listing {
	const struct target_slot *slot;
	uint64_t end_ns;
	uint64_t least_ns;
	GArray *events;
};

static void add_open(const void *key G_GNUC_UNUSED, const void *value, void *context)
{
	const struct listing *job = context;
	struct stall_event event = ((const struct open_stall *)value)->event;
	uint64_t start_ns = event.header.start_ns;

	if (start_ns + job->least_ns > job->end_ns || !stall_is_real(value, job->slot))
		return;
	event.header = (struct event_header){ job->slot->id, EVENT_STALL, start_ns,
					      job->end_ns - start_ns };
	event.unfinished = true;
	g_array_append_val(job->events, event);
}

GArray *stalls_open(const struct target *target, uint64_t end_ns, uint64_t least_ns)
{
	struct listing job = { target->slot, end_ns, least_ns,
			       g_array_new(FALSE, FALSE, sizeof(struct stall_event)) };

	/* Once the probes are dropped, nothing says that a stall has ended. */
	if (target->slot->open_stalls_used && target->optional_links->len)
		kernel_each_entry(target->kernel, "open_stalls", target->slot->id, add_open, &job);
	return job.events;
}
