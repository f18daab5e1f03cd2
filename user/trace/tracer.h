/*
 * Traces any number of targets through one BPF object, and hands their records to a sink. It does
 * its work in GLib's default main context, and drops a target by itself when the process ends.
 */
#ifndef GCTRACE_TRACE_TRACER_H
#define GCTRACE_TRACE_TRACER_H

#include "runtime/runtime.h"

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
};

struct tracer *tracer_new(const struct tracer_config *config, struct error *err);
/* Stops every target, and returns once the sink has their final summaries. */
void tracer_stop(struct tracer *tracer);
/* After that: waits for the probes to go, and unloads. */
void tracer_free(struct tracer *tracer);

/* Takes the instance over, also when it fails, and plans it if need be. */
bool tracer_add(struct tracer *tracer, struct instance *instance, struct error *err);

/*
 * The same in two steps. The first reads the process and its files and places the probes, which
 * may block; it and tracer_discard() are for any thread. Each takes its argument over.
 */
struct prepared *tracer_prepare(const struct tracer *tracer, struct instance *instance,
				struct error *err);
bool tracer_adopt(struct tracer *tracer, struct prepared *prepared, struct error *err);
void tracer_discard(struct prepared *prepared);

/* Stops tracing a process. */
void tracer_remove(struct tracer *tracer, pid_t pid);
bool tracer_has_room(const struct tracer *tracer);
unsigned int tracer_target_count(const struct tracer *tracer);
/* Whether that runtime, or with NULL any, is traced in the process. */
bool tracer_has(const struct tracer *tracer, pid_t pid, const struct runtime *runtime);

/* Whether a target went over `max_hits_per_s`, and lost probes for it. */
bool tracer_dropped_probes(const struct tracer *tracer, uint64_t target);

/* Events are sent at first, unless the options say otherwise. Summaries do not depend on them. */
void tracer_send_events(struct tracer *tracer, bool wanted);
/* Hands all waiting events to the sink. */
void tracer_drain(struct tracer *tracer);
/* Hands a summary of each target, read from the maps, to `take`, which takes it over. */
void tracer_summarise(struct tracer *tracer, void (*take)(struct record *record, void *context),
		      void *context);

#endif
