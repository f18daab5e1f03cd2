/*
 * A target is one runtime in one process, with its probes attached. This holds its slot in the
 * kernel's maps and its links, and puts the names in its events into words. The tracer owns it.
 */
#ifndef GCTRACE_TRACE_TARGET_H
#define GCTRACE_TRACE_TARGET_H

#include "trace/kernel.h"
#include "trace/lookups.h"

struct target {
	struct kernel *kernel;
	struct instance *instance;
	struct target_slot *slot;
	GPtrArray *required_links;
	GPtrArray *optional_links;
	struct lookups *lookups;
	struct sampling *sampling;
	GHashTable *names;	/* those that need no lookup */
	uint64_t stopped_at_ns; /* 0 while it is live */
};

/*
 * Takes the planned instance over, also when it fails. It may block, and any thread may call it.
 * An optional feature whose probes do not reach the process's memory is withdrawn from the plan.
 * `alarm` rings when a lookup has been answered.
 */
struct target *target_attach(struct kernel *kernel, struct instance *instance, GSource *alarm,
			     struct error *err);
/* Makes the probes live. `sibling` is another target in the same process, or NULL. */
bool target_start(struct target *target, const struct trace_options *options,
		  const struct target *sibling, struct error *err);
/* Its probes do nothing from here on, but its maps can still be read. */
void target_stop(struct target *target);
/*
 * Removes its probes, in the background. With `reuse_slot` it removes its map entries too, and no
 * program may still be running for it.
 */
void target_free(struct target *target, bool reuse_slot);

/* Does not block. */
bool target_has_execed(const struct target *target);
/* Whether it had any. */
bool target_drop_optional_probes(struct target *target);

/* The words for a name, which last as long as the target; or NULL. See lookups_settle(). */
const char *target_name(struct target *target, uint64_t name);

/* Sets a record's target, pid and time. `kernel_ns` is a reading of the BPF programs' clock. */
void target_stamp(const struct target *target, struct record *record, uint64_t kernel_ns);
/* A time of the kernel's, as a record has it. */
uint64_t wall_time_of(uint64_t kernel_ns);
uint64_t kernel_clock_ns(void);

#endif
