#include "trace/tracer.h"

#include "base/clock.h"
#include "trace/decode.h"
#include "trace/links.h"

#include <errno.h>
#include <glib-unix.h>
#include <inttypes.h>
#include <malloc.h>

/* Probes do not wake the reader, as that would lengthen the pause. It comes by on its own. */
#define DRAIN_EVERY_MS 50
#define CHECK_EVERY_MS 1000
/* So that a flood of events cannot keep signals and timers waiting. */
#define MAX_EVENTS_IN_A_BATCH 32768

struct traced {
	struct tracer *tracer;
	struct target *target;
	guint exit_watch;
	uint64_t checked_hits;
	uint64_t checked_at_ns;
	bool dropped_probes;
};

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
	const struct traced *traced = tracer->by_slot[TARGET_SLOT(event->target)];

	if (traced && traced->target->slot->id == event->target) {
		struct record *record = decode_event(traced->target, event, size);

		traced->target->slot->drained_bytes += size;
		if (record)
			emit(tracer, record);
	}
	return ++tracer->batch_events < MAX_EVENTS_IN_A_BATCH ? 0 : -EAGAIN;
}

void tracer_drain(struct tracer *tracer)
{
	tracer->batch_events = 0;
	ring_buffer__consume(tracer->ring);
}

/* Other targets may keep the ring busy, so this goes by the one target's count. */
static void drain_stopped(struct tracer *tracer, const struct target_slot *slot)
{
	do
		tracer_drain(tracer);
	while (tracer->batch_events && slot->drained_bytes < slot->queued_bytes);
}

/* The target has been stopped, and no program is still running for it. */
static void finish(struct traced *traced, const char *reason)
{
	struct tracer *tracer = traced->tracer;
	struct target *target = traced->target;

	drain_stopped(tracer, target->slot);

	struct record *detach = record_new(RECORD_DETACH);

	target_stamp(target, detach, target->stopped_at_ns);
	detach->detach.reason = reason;
	emit(tracer, detach);
	emit(tracer, decode_summary(target));
	tracer->by_slot[TARGET_SLOT(target->slot->id)] = NULL;
	g_ptr_array_remove(tracer->all, traced);
	g_source_remove(traced->exit_watch);
	target_free(target);
	g_free(traced);
	flush(tracer);
}

static gboolean on_exit_of_target(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
				  gpointer data)
{
	struct traced *traced = data;

	target_stop(traced->target);
	finish(traced, "exit");
	return G_SOURCE_REMOVE;
}

static pid_t pid_of(const struct traced *traced)
{
	return process_pid(traced->target->instance->process);
}

static void check_hit_rate(struct traced *traced)
{
	uint64_t limit = traced->tracer->config.max_hits_per_s;
	uint64_t hits = traced->target->slot->hits, now_ns = monotonic_ns();
	uint64_t rate = (hits - traced->checked_hits) * NS_PER_S / (now_ns - traced->checked_at_ns);

	if (now_ns - traced->checked_at_ns < CHECK_EVERY_MS * NS_PER_MS / 2)
		return;
	traced->checked_hits = hits;
	traced->checked_at_ns = now_ns;
	if (!limit || rate <= limit || !target_drop_optional_probes(traced->target))
		return;
	traced->dropped_probes = true;
	say("pid %d: probes fired %" PRIu64 " times a second, above the limit of %" PRIu64
	    "; its optional probes are detached, and its pauses are still traced",
	    pid_of(traced), rate, limit);
}

static gboolean on_check_timer(gpointer data)
{
	struct tracer *tracer = data;

	for (guint i = tracer->all->len; i-- > 0;) {
		struct traced *traced = tracer->all->pdata[i];

		check_hit_rate(traced);
		if (target_has_execed(traced->target)) {
			target_stop(traced->target);
			finish(traced, "exec");
		}
	}
	return G_SOURCE_CONTINUE;
}

static gboolean on_drain_timer(gpointer tracer)
{
	tracer_drain(tracer);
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

	tracer->config = *config;
	/* Planning has just freed the symbol tables, and loading is the other peak of memory. */
	malloc_trim(0);
	tracer->kernel =
		kernel_load(config->max_targets, config->only_for, config->options.why, err);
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
	tracer->sources[0] = g_timeout_add(DRAIN_EVERY_MS, on_drain_timer, tracer);
	tracer->sources[1] = g_timeout_add(CHECK_EVERY_MS, on_check_timer, tracer);
	tracer->sources[2] = g_unix_fd_add(ring_buffer__epoll_fd(tracer->ring), G_IO_IN,
					   on_ring_filling, tracer);
	return g_steal_pointer(&tracer);
}

/* Of that runtime or, with NULL, of any. */
static const struct target *target_in(const struct tracer *tracer, pid_t pid,
				      const struct runtime *runtime)
{
	for (guint i = 0; i < tracer->all->len; i++) {
		const struct traced *traced = tracer->all->pdata[i];

		if (pid_of(traced) == pid &&
		    (!runtime || traced->target->instance->runtime == runtime))
			return traced->target;
	}
	return NULL;
}

struct prepared *tracer_prepare(const struct tracer *tracer, struct instance *instance,
				struct error *err)
{
	const struct trace_options *options = &tracer->config.options;

	if (!instance->plan && !instance_plan(instance, options, err)) {
		instance_free(instance);
		return NULL;
	}

	struct prepared prepared = { .target = target_attach(tracer->kernel, instance, err) };

	if (!prepared.target)
		return NULL;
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
	target_free(prepared->target);
	record_free(prepared->attach);
	g_free(prepared);
}

bool tracer_adopt(struct tracer *tracer, struct prepared *prepared, struct error *err)
{
	struct target *target = prepared->target;
	const struct process *process = target->instance->process;
	struct trace_options options = tracer->config.options;

	options.summary_only |= tracer->events_unwanted;
	if (!target_start(target, &options, target_in(tracer, process_pid(process), NULL), err)) {
		tracer_discard(prepared);
		return false;
	}

	struct traced *traced = g_new(struct traced, 1);

	*traced = (struct traced){ tracer, target, .checked_at_ns = monotonic_ns() };
	traced->exit_watch =
		g_unix_fd_add(process_pidfd(process), G_IO_IN, on_exit_of_target, traced);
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
	struct prepared *prepared = tracer_prepare(tracer, instance, err);

	return prepared && tracer_adopt(tracer, prepared, err);
}

/* Those of one process or, with 0, all. */
static void stop_targets(struct tracer *tracer, pid_t pid)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();

	for (guint i = 0; i < tracer->all->len; i++) {
		struct traced *traced = tracer->all->pdata[i];

		if (pid && pid_of(traced) != pid)
			continue;
		target_stop(traced->target);
		g_ptr_array_add(chosen, traced);
	}
	if (chosen->len)
		kernel_wait_for_programs();
	for (guint i = 0; i < chosen->len; i++) {
		struct traced *traced = chosen->pdata[i];

		finish(traced,
		       process_exited(traced->target->instance->process) ? "exit" : "stopped");
	}
}

void tracer_remove(struct tracer *tracer, pid_t pid)
{
	if (pid > 0)
		stop_targets(tracer, pid);
}

void tracer_stop(struct tracer *tracer)
{
	stop_targets(tracer, 0);
}

void tracer_free(struct tracer *tracer)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tracer->sources); i++)
		g_source_remove(tracer->sources[i]);
	links_wait();
	ring_buffer__free(tracer->ring);
	kernel_unload(tracer->kernel);
	g_ptr_array_unref(tracer->all);
	g_free(tracer);
}

unsigned int tracer_target_count(const struct tracer *tracer)
{
	return tracer->all->len;
}

bool tracer_has_room(const struct tracer *tracer)
{
	return tracer->all->len < tracer->config.max_targets;
}

bool tracer_dropped_probes(const struct tracer *tracer, uint64_t target)
{
	const struct traced *traced = tracer->by_slot[TARGET_SLOT(target)];

	return traced && traced->dropped_probes;
}

void tracer_send_events(struct tracer *tracer, bool wanted)
{
	tracer->events_unwanted = !wanted;
	for (guint i = 0; i < tracer->all->len; i++)
		((struct traced *)tracer->all->pdata[i])->target->slot->send_events =
			wanted && !tracer->config.options.summary_only;
}

bool tracer_has(const struct tracer *tracer, pid_t pid, const struct runtime *runtime)
{
	return target_in(tracer, pid, runtime) != NULL;
}

void tracer_summarise(struct tracer *tracer, void (*take)(struct record *record, void *context),
		      void *context)
{
	kernel_read_maps_once(tracer->kernel, tracer->all->len > 1);
	for (guint i = 0; i < tracer->all->len; i++)
		take(decode_summary(((struct traced *)tracer->all->pdata[i])->target), context);
	kernel_read_maps_once(tracer->kernel, false);
}
