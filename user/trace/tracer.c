#include "trace/tracer.h"

#include "base/alarm.h"
#include "trace/links.h"
#include "trace/open_pauses.h"
#include "trace/sighting.h"
#include "trace/traced.h"

#include <errno.h>
#include <glib-unix.h>
#include <malloc.h>

/* Probes do not wake the reader, as that would lengthen the pause. It comes by on its own. */
#define DRAIN_EVERY_MS 50
/* So that a flood of events cannot keep signals and timers waiting. */
#define MAX_EVENTS_IN_A_BATCH 32768
#define DRAIN_AT_THE_END_EVERY_US 2000

struct prepared {
	struct target *target;
	struct record *attach;
};

struct tracer {
	struct tracer_config config;
	struct kernel *kernel;
	struct ring_buffer *ring;
	unsigned int batch_events;
	bool events_unwanted;
	struct traced *by_slot[MAX_TARGETS];
	GPtrArray *all;
	guint sources[3];
	GSource *alarm; /* rung by jobs */
	bool stopping;
};

static void emit(const struct tracer *tracer, struct record *record)
{
	tracer->config.sink.record(record, tracer->config.sink.context);
}

static void flush(const struct tracer *tracer)
{
	tracer->config.sink.flush(tracer->config.sink.context);
}

static int on_event(void *context, void *data, size_t size)
{
	struct tracer *tracer = context;
	const struct event_header *event = data;
	struct traced *traced = tracer->by_slot[TARGET_SLOT(event->target)];

	if (traced && traced->target->slot->id == event->target)
		backlog_add(&traced->backlog, event, size);
	return ++tracer->batch_events < MAX_EVENTS_IN_A_BATCH ? 0 : -EAGAIN;
}

bool tracer_drain(struct tracer *tracer)
{
	bool caught_up = true;

	tracer->batch_events = 0;
	ring_buffer__consume(tracer->ring);
	for (guint i = 0; i < tracer->all->len; i++)
		caught_up &= backlog_advance(&((struct traced *)tracer->all->pdata[i])->backlog);
	return caught_up;
}

static void finish(struct tracer *tracer, struct traced *traced)
{
	traced_finish(traced);
	tracer->by_slot[TARGET_SLOT(traced->target->slot->id)] = NULL;
	g_ptr_array_remove(tracer->all, traced);
	traced_free(traced, !tracer->stopping);
}

/* Finishes the stopped targets for which no program is running and nothing is left to read. */
static void finish_stopped(struct tracer *tracer)
{
	g_autoptr(GPtrArray) quiet = g_ptr_array_new();

	for (guint i = 0; i < tracer->all->len; i++)
		traced_advance(tracer->all->pdata[i]);
	sightings_start_batch();
	traced_begin_grace_period(tracer->all);
	for (guint i = 0; i < tracer->all->len; i++)
		if (traced_grace_period_is_over(tracer->all->pdata[i]))
			g_ptr_array_add(quiet, tracer->all->pdata[i]);
	kernel_read_maps_once(tracer->kernel, quiet->len > 0);
	for (guint i = 0; i < quiet->len; i++)
		if (traced_can_finish(quiet->pdata[i]))
			finish(tracer, quiet->pdata[i]);
	kernel_read_maps_once(tracer->kernel, false);
}

static gboolean on_check_timer(gpointer data)
{
	struct tracer *tracer = data;

	for (guint i = 0; i < tracer->all->len; i++)
		traced_check(tracer->all->pdata[i], tracer->config.max_hits_per_s);
	return G_SOURCE_CONTINUE;
}

static gboolean on_drain_timer(gpointer tracer)
{
	tracer_drain(tracer);
	finish_stopped(tracer);
	flush(tracer);
	return G_SOURCE_CONTINUE;
}

static gboolean on_ring_filling(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
				gpointer tracer)
{
	return on_drain_timer(tracer);
}

struct tracer *tracer_new(const struct tracer_config *config, struct error *err)
{
	g_autofree struct tracer *tracer = g_new0(struct tracer, 1);
	const struct kernel_config kernel_config = { MIN(config->max_targets, MAX_TARGETS),
						     config->only_for, config->options.why,
						     config->options.jit,
						     config->follow_processes };

	tracer->config = *config;
	/* Planning has just freed the symbol tables, and loading is the other peak of memory. */
	malloc_trim(0);
	tracer->kernel = kernel_load(&kernel_config, err);
	if (!tracer->kernel)
		return NULL;
	malloc_trim(0);
	tracer->ring =
		ring_buffer__new(kernel_map_fd(tracer->kernel, "events"), on_event, tracer, NULL);
	if (!tracer->ring) {
		fail(err, "cannot map the BPF ring buffer: %s", g_strerror(errno));
		kernel_unload(tracer->kernel);
		return NULL;
	}
	tracer->all = g_ptr_array_new();
	tracer->alarm = alarm_new(on_drain_timer, tracer);
	tracer->sources[0] = g_timeout_add(DRAIN_EVERY_MS, on_drain_timer, tracer);
	tracer->sources[1] = g_timeout_add(TRACED_CHECK_EVERY_MS, on_check_timer, tracer);
	tracer->sources[2] = g_unix_fd_add(ring_buffer__epoll_fd(tracer->ring), G_IO_IN,
					   on_ring_filling, tracer);
	return g_steal_pointer(&tracer);
}

/* A live target in the same process, running the same program; or NULL. */
static const struct target *sibling_of(const struct tracer *tracer, const struct target *target)
{
	for (guint i = 0; i < tracer->all->len; i++) {
		const struct traced *traced = tracer->all->pdata[i];

		if (traced_pid(traced) == process_pid(target->instance->process) &&
		    !traced->stop_reason && traced->target->slot->exec_id == target->slot->exec_id)
			return traced->target;
	}
	return NULL;
}

bool tracer_plan(const struct tracer *tracer, struct instance *instance, unsigned int *descriptors,
		 struct error *err)
{
	if (!instance_plan(instance, &tracer->config.options, err))
		return false;
	*descriptors = links_descriptors(tracer->kernel, instance->plan);
	return true;
}

struct prepared *tracer_prepare(const struct tracer *tracer, struct instance *instance,
				struct error *err)
{
	const struct trace_options *options = &tracer->config.options;
	struct prepared prepared = { .target = target_attach(tracer->kernel, instance,
							     tracer->alarm, err) };

	if (!prepared.target)
		return NULL;
	object_limits_apply(&kernel_object(tracer->kernel)->limits, instance->plan);
	prepared.attach = instance_describe(instance, RECORD_ATTACH);
	prepared.attach->description.filters = (struct filters){
		options->summary_only,
		options->pauses_only,
		{ options->slower_than_ns != 0, options->slower_than_ns },
	};
	return g_memdup2(&prepared, sizeof(prepared));
}

void tracer_discard(struct prepared *prepared)
{
	target_free(prepared->target, true);
	record_free(prepared->attach);
	g_free(prepared);
}

bool tracer_adopt(struct tracer *tracer, struct prepared *prepared, struct error *err)
{
	struct target *target = prepared->target;
	struct trace_options options = tracer->config.options;

	options.summary_only |= tracer->events_unwanted;
	if (!target_start(target, &options, sibling_of(tracer, target), err)) {
		tracer_discard(prepared);
		return false;
	}

	const struct tracer_sink *sink = &tracer->config.sink;
	struct traced *traced = traced_new((struct backlog){ .target = target,
							     .take = sink->record,
							     .context = sink->context },
					   tracer->alarm);

	if (tracer->config.watch_open_pauses)
		open_pauses_look_often(traced->open_pauses);
	tracer->by_slot[TARGET_SLOT(target->slot->id)] = traced;
	g_ptr_array_add(tracer->all, traced);
	target_stamp(target, prepared->attach, target->slot->live_since_ns);
	emit(tracer, prepared->attach);
	flush(tracer);
	g_free(prepared);
	return true;
}

bool tracer_add(struct tracer *tracer, struct instance *instance, struct error *err)
{
	if (!instance->plan && !instance_plan(instance, &tracer->config.options, err)) {
		instance_unref(instance);
		return false;
	}

	struct prepared *prepared = tracer_prepare(tracer, instance, err);

	return prepared && tracer_adopt(tracer, prepared, err);
}

/* Those of one process or, with 0, all. */
static void stop_targets(struct tracer *tracer, pid_t pid)
{
	for (guint i = 0; i < tracer->all->len; i++) {
		struct traced *traced = tracer->all->pdata[i];

		if (!pid || traced_pid(traced) == pid)
			traced_stop(traced, process_exited(traced->target->instance->process)
						    ? "exit"
						    : "stopped");
	}
}

void tracer_remove(struct tracer *tracer, pid_t pid)
{
	if (pid > 0)
		stop_targets(tracer, pid);
}

/* The main loop has ended, so this does the timers' work itself. */
void tracer_stop(struct tracer *tracer)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tracer->sources); i++)
		g_source_remove(tracer->sources[i]);
	tracer->stopping = true;
	stop_targets(tracer, 0);
	for (on_drain_timer(tracer); tracer->all->len; on_drain_timer(tracer))
		g_usleep(DRAIN_AT_THE_END_EVERY_US);
	kernel_detach_hooks(tracer->kernel);
	links_wait();
}

void tracer_free(struct tracer *tracer)
{
	/* libbpf's links point into the object. */
	if (!links_are_gone())
		return;
	ring_buffer__free(tracer->ring);
	kernel_unload(tracer->kernel);
	alarm_free(tracer->alarm);
	g_ptr_array_unref(tracer->all);
	g_free(tracer);
}

const struct kernel *tracer_kernel(const struct tracer *tracer)
{
	return tracer->kernel;
}

unsigned int tracer_target_count(const struct tracer *tracer)
{
	return tracer->all->len;
}

bool tracer_has_room(const struct tracer *tracer)
{
	return tracer->all->len < tracer->config.max_targets;
}

void tracer_send_events(struct tracer *tracer, bool wanted)
{
	tracer->events_unwanted = !wanted;
	for (guint i = 0; i < tracer->all->len; i++)
		((struct traced *)tracer->all->pdata[i])->target->slot->send_events =
			wanted && !tracer->config.options.summary_only;
}

bool tracer_has(struct tracer *tracer, pid_t pid, const struct runtime *runtime)
{
	for (guint i = 0; i < tracer->all->len; i++) {
		struct traced *traced = tracer->all->pdata[i];

		if (traced_pid(traced) != pid || traced->target->instance->runtime != runtime)
			continue;
		traced_check(traced, tracer->config.max_hits_per_s);
		if (!traced->stop_reason)
			return true;
	}
	return false;
}

bool tracer_summarise(struct tracer *tracer, void (*take)(struct record *record, void *context),
		      void *context)
{
	g_autoptr(GPtrArray) live = g_ptr_array_new();
	bool ready = true;

	kernel_read_maps_once(tracer->kernel, true);
	for (guint i = 0; i < tracer->all->len; i++) {
		struct traced *traced = tracer->all->pdata[i];

		if (traced->stop_reason)
			continue;
		g_ptr_array_add(live, traced);
		ready &= traced_can_summarise(traced);
	}
	for (guint i = 0; ready && i < live->len; i++)
		take(traced_summarise(live->pdata[i]), context);
	kernel_read_maps_once(tracer->kernel, false);
	return ready;
}

void tracer_each_open_pause(const struct tracer *tracer,
			    void (*visit)(uint64_t target, uint64_t open_ns, void *context),
			    void *context)
{
	for (guint i = 0; i < tracer->all->len; i++) {
		const struct traced *traced = tracer->all->pdata[i];
		uint64_t open_ns =
			traced->stop_reason ? 0 : open_pauses_longest_ns(traced->open_pauses);

		if (open_ns)
			visit(traced->target->slot->id, open_ns, context);
	}
}
