#include "trace/sampling.h"

#include "base/clock.h"
#include "base/printable.h"
#include "model/frames.h"

#include <inttypes.h>

/* Compiled code that has been replaced is freed within seconds, and its frames go with it. */
#define BATCH_EVERY_NS (40 * NS_PER_MS)
#define BATCH_BYTES (1 << 20)
#define MAX_WAITING_BYTES (4 << 20)
#define MAX_WAITING_SAMPLES 65536
/* A hit takes a microsecond or two, so this is a few percent of a CPU. */
#define COSTLY_HITS_PER_S 20000
/* Their error stays within a few points until they are a third of the bytes. */
#define UNCERTAIN_PART 3

#define MISSES_MUCH                                                                                \
	"its collections show far more allocated than this; a thread that ends before it has "     \
	"filled a TLAB is not seen"
#define IS_UNCERTAIN                                                                               \
	"much is in objects of over a third of a TLAB, whose share can be off by ten points"
#define IS_COSTLY "its TLABs are so small that it hits the probes very often, which slows it"

struct sampling {
	GPtrArray *waiting;
	size_t waiting_bytes;
	uint64_t batch_ns; /* when the last was taken */
	/* What the samples stand for: all that came, and those that are in the tables. */
	uint64_t received_bytes;
	uint64_t counted_bytes;
	uint64_t dropped_bytes;
	struct allocation_table *sites;
	struct allocation_table *threads;
};

static void sample_free(gpointer data)
{
	struct sample *sample = data;

	g_free(sample->event);
	g_free(sample->class);
	g_clear_pointer(&sample->frames, g_ptr_array_unref);
	g_free(sample);
}

struct sampling *sampling_new(void)
{
	struct sampling *sampling = g_new0(struct sampling, 1);

	sampling->waiting = g_ptr_array_new_with_free_func(sample_free);
	sampling->sites = allocation_table_new(BY_SITE);
	sampling->threads = allocation_table_new(BY_THREAD);
	return sampling;
}

void sampling_free(struct sampling *sampling)
{
	g_ptr_array_unref(sampling->waiting);
	allocation_table_free(sampling->sites);
	allocation_table_free(sampling->threads);
	g_free(sampling);
}

void sampling_add(struct sampling *sampling, const struct allocation_event *event, size_t size)
{
	sampling->received_bytes += event->bytes;
	if (sampling->waiting->len == MAX_WAITING_SAMPLES) {
		sampling->dropped_bytes += event->bytes;
		return;
	}

	struct sample *sample = g_new0(struct sample, 1);

	sample->size = sampling->waiting_bytes < MAX_WAITING_BYTES ? size : sizeof(*event);
	sample->event = g_memdup2(event, sample->size);
	sampling->waiting_bytes += sample->size;
	g_ptr_array_add(sampling->waiting, sample);
}

bool sampling_has_batch(const struct sampling *sampling, bool now)
{
	return sampling->waiting->len && (now || sampling->waiting_bytes >= BATCH_BYTES ||
					  monotonic_ns() - sampling->batch_ns >= BATCH_EVERY_NS);
}

GPtrArray *sampling_take_batch(struct sampling *sampling)
{
	GPtrArray *batch = sampling->waiting;

	sampling->waiting = g_ptr_array_new_with_free_func(sample_free);
	sampling->waiting_bytes = 0;
	sampling->batch_ns = monotonic_ns();
	return batch;
}

void sampling_count(struct sampling *sampling, const GPtrArray *batch)
{
	static const char *no_stack[] = { FRAMES_NOT_COPIED };

	for (guint i = 0; i < batch->len; i++) {
		const struct sample *sample = batch->pdata[i];
		g_autofree char *thread = valid_text(sample->event->thread, THREAD_NAME_SIZE);
		struct allocation row = {
			.class = sample->class,
			.stack = { no_stack, 1 },
			.thread = thread,
			.bytes = known(sample->event->bytes),
			.samples = known(1),
			.largest_bytes = known(sample->event->object_bytes),
		};

		if (sample->frames) {
			row.stack.items = (const char **)sample->frames->pdata;
			row.stack.count = sample->frames->len;
		}
		allocation_table_add(sampling->sites, &row, ALL_FRAMES);
		allocation_table_add(sampling->threads, &row, 0);
		sampling->counted_bytes += row.bytes.value;
	}
}

static bool misses_much(const struct sampling *sampling, const struct sampler *sampler,
			const struct summary *summary)
{
	uint64_t collected_bytes = summary->figures[FIGURE_ALLOCATED_BYTES].value;

	return sampling->received_bytes + sampler->unsampled_bytes < collected_bytes / 4 * 3;
}

void sampling_summarise(const struct sampling *sampling, const struct sampler *sampler,
			struct record *summary)
{
	struct allocations *all = &summary->summary.allocations;
	uint64_t traced_s = MAX(summary->summary.traced_ns.value / NS_PER_S, 1);

	all->sites = allocation_table_rows(sampling->sites, summary);
	all->threads = allocation_table_rows(sampling->threads, summary);
	all->unsampled_bytes =
		known(sampler->unsampled_bytes +
		      (summary->summary.final ? sampling->received_bytes - sampling->counted_bytes
					      : sampling->dropped_bytes));
	if (misses_much(sampling, sampler, &summary->summary))
		allocations_add_caveat(summary, MISSES_MUCH);
	if (sampler->uncertain_bytes > sampling->received_bytes / UNCERTAIN_PART)
		allocations_add_caveat(summary, IS_UNCERTAIN);
	if (sampler->hits / traced_s > COSTLY_HITS_PER_S)
		allocations_add_caveat(summary, IS_COSTLY);
}
