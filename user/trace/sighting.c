#include "trace/sighting.h"

#include "base/clock.h"
#include "base/job.h"

#define HUNG_AFTER_NS (150 * NS_PER_MS)

struct look {
	struct instance *instance;
	bool is_open;
	uint64_t asked_ns;
	bool answered;
	struct current_pause pause;
};

static void take_look(void *data)
{
	struct look *look = data;

	look->answered =
		look->instance->runtime->current_pause(look->instance, look->is_open, &look->pause);
}

static void look_free(gpointer data)
{
	struct look *look = data;

	instance_unref(look->instance);
	g_free(look);
}

void sighting_ask(struct sighting *sighting, struct target *target, GSource *alarm)
{
	sighting_settle(sighting);
	if (sighting->job || !target->instance->runtime->current_pause)
		return;
	sighting->look = g_new(struct look, 1);
	*sighting->look = (struct look){ .instance = instance_ref(target->instance),
					 .is_open = target->slot->main_pause_is_open,
					 .asked_ns = kernel_clock_ns() };
	sighting->job = job_start(take_look, sighting->look, look_free, alarm);
}

/* A preloaded library can give a runtime a clock of its own. Its pause counts from this look. */
static void take_answer(struct sighting *sighting, const struct look *look)
{
	uint64_t begin_ns = look->pause.begin_ns;
	/* A pause may begin a moment before the runtime shows it. */
	uint64_t earliest_ns = sighting->at_ns - MIN(sighting->at_ns, NS_PER_S);

	if (begin_ns && begin_ns == sighting->own_begin_ns)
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
	if (!sighting->job)
		return true;
	if (!job_is_done(sighting->job))
		return kernel_clock_ns() - sighting->look->asked_ns > HUNG_AFTER_NS;
	if (sighting->look->answered)
		take_answer(sighting, sighting->look);
	sighting_clear(sighting);
	return true;
}

void sighting_clear(struct sighting *sighting)
{
	g_clear_pointer(&sighting->job, job_release);
}
