/*
 * A runtime's module: it recognises the runtime in a process, lists its probes and resolves its
 * names. A new runtime is one of these, one adapter in bpf/, and a row in runtimes.c.
 */
#ifndef GCTRACE_RUNTIME_RUNTIME_H
#define GCTRACE_RUNTIME_RUNTIME_H

#include "abi/events.h"
#include "model/allocations.h"
#include "model/record.h"
#include "runtime/plan.h"

/* What the user asked to see. */
struct trace_options {
	bool summary_only;
	bool pauses_only;
	bool why;
	bool jit;
	bool stacks;
	bool alloc;
	bool agent;
	uint64_t slower_than_ns;
};

/* One runtime in one process. Once attached, it is a target. */
typedef struct instance {
	const struct runtime *runtime;
	struct process *process;
	struct plan *plan; /* from instance_plan() */
	GBytes *auxv;	   /* from before it was recognised; an exec changes it */

	/* Set by the module. The strings are valid UTF-8, g_malloc()ed, or NULL. */
	char *name; /* what the runtime calls itself, if not by the module's name */
	char *version;
	char *collector;
	char *command; /* preset to the process's short name; never holds arguments */
	bool experimental;
	struct pause_clocks clocks; /* optional */
	void *state;
} instance_t;

enum presence {
	RUNTIME_ABSENT,
	RUNTIME_STARTING, /* ask again soon; `err` says what is still missing */
	RUNTIME_READY,
	RUNTIME_UNUSABLE, /* `err` says why */
};

/* What a runtime's own memory says of the pause that it is in. */
struct current_pause {
	/*
	 * On the kernel's clock; 0 if it is in none, or does not say. With UNKNOWN_NS it is in one,
	 * which counts from the attach.
	 */
	uint64_t begin_ns;
	uint64_t reached_ns;		    /* 0 while it waits for threads to stop */
	uint64_t operation;		    /* a name, or 0 */
	const char *coordinator;	    /* the name of the thread that runs it; static */
	char last_thread[THREAD_NAME_SIZE]; /* one that has not stopped, or empty */
};

/* One sample of an allocation, while its names are looked up. */
struct sample {
	struct allocation_event *event;
	size_t size;
	char *class;	   /* g_malloc()ed; NULL if it is not to be had */
	GPtrArray *frames; /* strings, innermost first; NULL if there is no stack */
};

/* Shows a module its own target's entries in a hash map of its adapter. */
typedef void (*entry_fn)(const void *key, const void *value, void *context);
struct map_reader {
	void (*each)(const struct map_reader *reader, const char *map, entry_fn visit,
		     void *context);
};

struct runtime {
	const char *name;
	const struct runtime_waits *waits; /* optional */
	/* Runs for every process that `list` sees, so it must be quick to say RUNTIME_ABSENT. */
	enum presence (*recognise)(struct instance *instance, const GPtrArray *mappings,
				   struct error *err);
	/* False if not even pauses can be traced. */
	bool (*plan)(struct instance *instance, const struct trace_options *options,
		     struct plan *plan, struct error *err);

	/* The rest are optional. All may be called after the process has gone. */

	/*
	 * Only these four may read the process or its files once it is traced. They are called in
	 * other threads than the rest, and may change nothing that the rest use. The first three
	 * are called one at a time.
	 */

	/* The words for a NAME_RUNTIME name, g_malloc()ed, or NULL. Asked once for each name. */
	char *(*name_of)(struct instance *instance, uint64_t name);
	/* The frames of an EVENT_STACK, as strings, innermost first. */
	GPtrArray *(*unwind)(struct instance *instance, const void *event);
	/* Gives each struct sample its class and frames. */
	void (*resolve_samples)(struct instance *instance, GPtrArray *samples);
	/* What the probes do not tell of domain 0. `is_open` is what they do. False if it fails. */
	bool (*current_pause)(struct instance *instance, bool is_open, struct current_pause *out);

	/* Is lent an EVENT_STACK's frames, or NULL if they are not to be had (yet). */
	void (*take_stack)(struct instance *instance, const void *event, uint64_t time_ns,
			   GPtrArray *frames);
	/* Lends the frames of the latest stack that belongs to a counted row, or returns NULL. */
	const GPtrArray *(*stack_of)(struct instance *instance, const struct count_key *row);
	/* Adds what only the module knows to each record, `attach` and `info` included. */
	void (*amend)(struct instance *instance, struct record *record);
	/* Takes an EVENT_ADAPTER event. Its target, pid and time are set on any record returned. */
	struct record *(*decode)(struct instance *instance, const void *event, size_t size);
	/* Adds to a summary from the adapter's own maps. */
	void (*summarise)(struct instance *instance, const struct map_reader *maps,
			  struct record *summary);
	void (*free_state)(void *state);
};

/* Ends with NULL. */
extern const struct runtime *const runtimes[];

/*
 * Appends the runtimes that are ready in a process to `found`, an array from instances_new().
 * Returns RUNTIME_STARTING if any is still starting, else RUNTIME_READY if any was found. In
 * every other case `err` says what is wrong, without the pid.
 */
enum presence instances_find(struct process *process, GPtrArray *found, struct error *err);
GPtrArray *instances_new(void);
struct instance *instance_ref(struct instance *instance);
/* The last one closes the process's files, which may block. */
void instance_unref(struct instance *instance);
/* Whether the process has called exec since it was recognised. May block. */
bool instance_has_execed(const struct instance *instance);

bool instance_plan(struct instance *instance, const struct trace_options *options,
		   struct error *err);
/* A RECORD_PROCESS or, once it has a plan, a RECORD_ATTACH or RECORD_INFO. */
struct record *instance_describe(struct instance *instance, enum record_type type);
void instance_amend(struct instance *instance, struct record *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(instance_t, instance_unref)

#endif
