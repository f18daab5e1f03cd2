#include "trace/lookups.h"

#include "base/job.h"
#include "base/shutdown.h"

/* Far more than the kernel maps can label; only a target that sends junk gets there. */
#define MAX_NAMES 16384
#define HUNG_AFTER_US G_TIME_SPAN_SECOND
#define HUNG_IN_A_SHUTDOWN_AFTER_US (250 * G_TIME_SPAN_MILLISECOND)
/* A longer gap between two looks means that gctrace itself was not running. */
#define LONGEST_STEP_US (100 * G_TIME_SPAN_MILLISECOND)

/* Questions, and once their job is done, the answers. */
struct batch {
	struct instance *instance;
	GHashTable *names;
	GBytes *stack_event; /* or NULL */
	GPtrArray *frames;
	GPtrArray *samples; /* or NULL */
};

struct lookups {
	struct instance *instance;
	struct sampling *sampling;
	GSource *alarm;
	GHashTable *names;
	GBytes *stack_event; /* the last one that was unwound, and its frames */
	GPtrArray *frames;

	bool missed;
	struct batch *next; /* collects questions for the next job */
	struct batch *running;
	struct job *job; /* it owns `running` */
	gint64 looked_at_us;
	gint64 waited_us;
	bool complained;
};

static GHashTable *names_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static struct batch *batch_new(struct instance *instance)
{
	struct batch *batch = g_new0(struct batch, 1);

	batch->instance = instance_ref(instance);
	batch->names = names_new();
	return batch;
}

static void batch_free(gpointer data)
{
	struct batch *batch = data;

	instance_unref(batch->instance);
	g_hash_table_unref(batch->names);
	g_clear_pointer(&batch->stack_event, g_bytes_unref);
	g_clear_pointer(&batch->frames, g_ptr_array_unref);
	g_clear_pointer(&batch->samples, g_ptr_array_unref);
	g_free(batch);
}

static void answer(void *data)
{
	struct batch *batch = data;
	const struct runtime *runtime = batch->instance->runtime;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, batch->names);
	for (gpointer name; g_hash_table_iter_next(&iterator, &name, NULL);)
		g_hash_table_iter_replace(
			&iterator, runtime->name_of(batch->instance, GPOINTER_TO_SIZE(name)));
	if (batch->stack_event)
		batch->frames = runtime->unwind(batch->instance,
						g_bytes_get_data(batch->stack_event, NULL));
	if (batch->samples)
		runtime->resolve_samples(batch->instance, batch->samples);
}

struct lookups *lookups_new(struct instance *instance, struct sampling *sampling, GSource *alarm)
{
	struct lookups *lookups = g_new0(struct lookups, 1);

	lookups->instance = instance;
	lookups->sampling = sampling;
	lookups->alarm = alarm;
	lookups->names = names_new();
	lookups->next = batch_new(instance);
	return lookups;
}

static void forget_stack(struct lookups *lookups)
{
	g_clear_pointer(&lookups->stack_event, g_bytes_unref);
	g_clear_pointer(&lookups->frames, g_ptr_array_unref);
}

void lookups_free(struct lookups *lookups)
{
	g_clear_pointer(&lookups->job, job_release);
	batch_free(lookups->next);
	forget_stack(lookups);
	g_hash_table_unref(lookups->names);
	g_free(lookups);
}

static gboolean keep_name(gpointer name, gpointer text, gpointer data)
{
	struct lookups *lookups = data;

	g_hash_table_remove(lookups->next->names, name);
	g_hash_table_insert(lookups->names, name, text);
	return TRUE;
}

static void collect_answers(struct lookups *lookups)
{
	struct batch *batch = lookups->running;

	if (!lookups->job || !job_is_done(lookups->job))
		return;
	g_hash_table_foreach_steal(batch->names, keep_name, lookups);
	if (batch->stack_event) {
		forget_stack(lookups);
		lookups->stack_event = g_steal_pointer(&batch->stack_event);
		lookups->frames = g_steal_pointer(&batch->frames);
	}
	if (batch->samples)
		sampling_count(lookups->sampling, batch->samples);
	g_clear_pointer(&lookups->job, job_release);
}

const char *lookups_name(struct lookups *lookups, uint64_t name)
{
	gpointer key = GSIZE_TO_POINTER(name), text = NULL;

	collect_answers(lookups);
	if (!lookups->instance->runtime->name_of ||
	    g_hash_table_lookup_extended(lookups->names, key, NULL, &text) ||
	    g_hash_table_size(lookups->names) >= MAX_NAMES)
		return text;
	lookups->missed = true;
	if (g_hash_table_size(lookups->next->names) < MAX_NAMES)
		g_hash_table_insert(lookups->next->names, key, NULL);
	return NULL;
}

GPtrArray *lookups_stack(struct lookups *lookups, const struct event_header *event, size_t size)
{
	g_autoptr(GBytes) copy = g_bytes_new(event, size);

	collect_answers(lookups);
	if (lookups->stack_event && g_bytes_equal(copy, lookups->stack_event))
		return lookups->frames;
	lookups->missed = true;
	if (!lookups->job)
		lookups->next->stack_event = g_steal_pointer(&copy);
	return NULL;
}

static void start_job(struct lookups *lookups)
{
	lookups->running = lookups->next;
	lookups->next = batch_new(lookups->instance);
	if (sampling_has_batch(lookups->sampling, true))
		lookups->running->samples = sampling_take_batch(lookups->sampling);
	lookups->job = job_start(answer, lookups->running, batch_free, lookups->alarm);
	lookups->looked_at_us = g_get_monotonic_time();
	/* In a shutdown the waits add up, so many slow ones count as one hang. */
	if (!shutdown_is_past(SHUTDOWN_TARGETS_MS))
		lookups->waited_us = 0;
}

void lookups_pass_samples(struct lookups *lookups)
{
	collect_answers(lookups);
	if (!lookups->job && sampling_has_batch(lookups->sampling, false))
		start_job(lookups);
}

void lookups_all_samples(struct lookups *lookups)
{
	collect_answers(lookups);
	lookups->missed |= sampling_has_batch(lookups->sampling, true) ||
			   (lookups->job && lookups->running->samples);
}

static bool job_hangs(struct lookups *lookups)
{
	gint64 now_us = g_get_monotonic_time();

	lookups->waited_us += MIN(now_us - lookups->looked_at_us, LONGEST_STEP_US);
	lookups->looked_at_us = now_us;
	return lookups->waited_us > (shutdown_is_past(SHUTDOWN_TARGETS_MS)
					     ? HUNG_IN_A_SHUTDOWN_AFTER_US
					     : HUNG_AFTER_US);
}

enum lookups_outcome lookups_settle(struct lookups *lookups)
{
	if (!lookups->missed)
		return LOOKUPS_ANSWERED;
	lookups->missed = false;
	if (!lookups->job)
		start_job(lookups);
	if (!job_hangs(lookups))
		return LOOKUPS_PENDING;
	if (!lookups->complained)
		say("pid %d: reading its memory or files hangs; until that ends, its pauses are "
		    "shown without new names or stacks",
		    process_pid(lookups->instance->process));
	lookups->complained = true;
	return LOOKUPS_HUNG;
}
