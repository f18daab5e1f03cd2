#include "trace/sighting.h"

#include "base/clock.h"
#include "base/job.h"

#include <stdatomic.h>

#define HUNG_AFTER_NS (150 * NS_PER_MS)

/* Shared by the main thread and one or two jobs. The first job to claim it takes it. */
struct look {
	struct instance *instance;
	bool is_open;
	uint64_t asked_ns;
	uint64_t attached_ns;
	bool has_own_job;
	atomic_bool claimed;
	atomic_bool done;
	bool answered;
	struct current_pause pause;
};

/* The routine looks that have yet to be started. */
static GPtrArray *batch;

static void take_look(void *data)
{
	struct look *look = data;

	if (atomic_exchange(&look->claimed, true))
		return;
	look->answered =
		look->instance->runtime->current_pause(look->instance, look->is_open, &look->pause);
	look->done = true;
}

static void look_clear(gpointer look)
{
	instance_unref(((struct look *)look)->instance);
}

static void look_release(gpointer look)
{
	g_atomic_rc_box_release_full(look, look_clear);
}

static void start_own_job(struct look *look, GSource *alarm)
{
	look->has_own_job = true;
	job_release(job_start(take_look, g_atomic_rc_box_acquire(look), look_release, alarm));
}

void sighting_ask(struct sighting *sighting, struct target *target, GSource *alarm)
{
	sighting_settle(sighting);
	if (sighting->look || !target->instance->runtime->current_pause)
		return;
	sighting->look = g_atomic_rc_box_new(struct look);
	*sighting->look = (struct look){ .instance = instance_ref(target->instance),
					 .is_open = target->slot->main_pause_is_open,
					 .asked_ns = kernel_clock_ns(),
					 .attached_ns = target->slot->live_since_ns };
	if (alarm) {
		start_own_job(sighting->look, alarm);
		return;
	}
	batch = batch ?: g_ptr_array_new_with_free_func(look_release);
	g_ptr_array_add(batch, g_atomic_rc_box_acquire(sighting->look));
}

/* Lets go of each look at once, so that one that hangs keeps no earlier instance alive. */
static void take_looks(void *data)
{
	GPtrArray *looks = data;

	while (looks->len) {
		take_look(looks->pdata[looks->len - 1]);
		g_ptr_array_remove_index(looks, looks->len - 1);
	}
}

void sightings_start_batch(void)
{
	if (batch)
		job_release(job_start(take_looks, g_steal_pointer(&batch),
				      (GDestroyNotify)g_ptr_array_unref, NULL));
}

/* A preloaded library can give a runtime a clock of its own. Its pause counts from this look. */
static void take_answer(struct sighting *sighting, const struct look *look)
{
	uint64_t begin_ns = look->pause.begin_ns;
	/* A pause may begin a moment before the runtime shows it. */
	uint64_t earliest_ns = sighting->at_ns - MIN(sighting->at_ns, NS_PER_S);

	if (begin_ns == UNKNOWN_NS)
		begin_ns = look->attached_ns - 1;
	else if (begin_ns && begin_ns == sighting->own_begin_ns)
		begin_ns = sighting->pause.begin_ns;
	else if (begin_ns && (begin_ns < earliest_ns || begin_ns > kernel_clock_ns()))
		begin_ns = look->asked_ns;
	sighting->pause = look->pause;
	sighting->own_begin_ns = look->pause.begin_ns;
	if (look->pause.reached_ns)
		sighting->pause.reached_ns += begin_ns - look->pause.begin_ns;
	sighting->pause.begin_ns = begin_ns;
	sighting->at_ns = look->asked_ns;
}

bool sighting_settle(struct sighting *sighting)
{
	struct look *look = sighting->look;

	if (look && look->done) {
		if (look->answered)
			take_answer(sighting, look);
		sighting_clear(sighting);
	}
	if (!sighting->look)
		return true;

	uint64_t waited_ns = kernel_clock_ns() - look->asked_ns;

	/* Another target's look holds up its batch. */
	if (waited_ns > HUNG_AFTER_NS / 2 && !look->claimed && !look->has_own_job) {
		start_own_job(look, NULL);
		return false;
	}
	return waited_ns > HUNG_AFTER_NS;
}

void sighting_clear(struct sighting *sighting)
{
	g_clear_pointer(&sighting->look, look_release);
}
