/*
 * Traces any number of targets through one BPF object, and hands their records to a sink. It does
 * its work in GLib's default main context, where it never waits for a target, and drops a target
 * by itself when the process ends or execs.
 */
#ifndef GCTRACE_TRACE_TRACER_H
#define GCTRACE_TRACE_TRACER_H

#include "runtime/runtime.h"

#define TRACER_RETRY_US (10 * G_TIME_SPAN_MILLISECOND)

struct kernel;
struct tracer;
struct prepared;

struct tracer_sink {
	/* Takes the record over. A target's first is its `attach`, and its last a final summary. */
	void (*record)(struct record *record, void *context);
	/* After each batch, and several times a second when there is nothing. */
	void (*flush)(void *context);
	void *context;
};

struct tracer_config {
	struct trace_options options;
	struct tracer_sink sink;
	unsigned int max_targets;
	/* Planned instances, if no others will be added: only their programs are loaded. */
	const GPtrArray *only_for;
	/* A target whose probes fire more often loses its optional ones. 0 is no limit. */
	uint64_t max_hits_per_s;
	bool follow_processes;	/* see struct kernel_config */
	bool watch_open_pauses; /* closely enough for tracer_each_open_pause() */
};

struct tracer *tracer_new(const struct tracer_config *config, struct error *err);
/*
 * Stops every target, and returns once the sink has their final summaries. It waits for the probes
 * to go, but not past a shutdown's deadline.
 */
void tracer_stop(struct tracer *tracer);
/* After that. */
void tracer_free(struct tracer *tracer);

const struct kernel *tracer_kernel(const struct tracer *tracer);

/* Takes the instance over, also when it fails, and plans it if need be. */
bool tracer_add(struct tracer *tracer, struct instance *instance, struct error *err);

/* Plans the instance, and counts the descriptors that its probes would hold. For any thread. */
bool tracer_plan(const struct tracer *tracer, struct instance *instance, unsigned int *descriptors,
		 struct error *err);
/*
 * The rest of tracer_add(), in two steps. The first reads the process and its files and places the
 * probes, which may block; it and tracer_discard() are for any thread. Each takes its argument
 * over.
 */
struct prepared *tracer_prepare(const struct tracer *tracer, struct instance *instance,
				struct error *err);
bool tracer_adopt(struct tracer *tracer, struct prepared *prepared, struct error *err);
void tracer_discard(struct prepared *prepared);

/* Stops tracing a process. It counts as a target until its final summary, a moment later. */
void tracer_remove(struct tracer *tracer, pid_t pid);
bool tracer_has_room(const struct tracer *tracer);
unsigned int tracer_target_count(const struct tracer *tracer);
/* Whether that runtime is traced in the program that the process runs now. */
bool tracer_has(struct tracer *tracer, pid_t pid, const struct runtime *runtime);

/* Events are sent at first, unless the options say otherwise. Summaries do not depend on them. */
void tracer_send_events(struct tracer *tracer, bool wanted);
/* Hands waiting events to the sink. False if some still wait for a name or a stack. */
bool tracer_drain(struct tracer *tracer);
/*
 * Hands a summary of each target, read from the maps, to `take`, which takes it over. False, and
 * none, while a name is being looked up: ask again in TRACER_RETRY_US. That lasts a second at most.
 */
bool tracer_summarise(struct tracer *tracer, void (*take)(struct record *record, void *context),
		      void *context);
/* Visits each target that is in a pause now, with the length of that so far. It is cheap. */
void tracer_each_open_pause(const struct tracer *tracer,
			    void (*visit)(uint64_t target, uint64_t open_ns, void *context),
			    void *context);

#endif
