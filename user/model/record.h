/*
 * A record: one thing to report, in plain words and numbers. trace/ makes records and output/
 * writes them, so neither knows the other, and no output knows a runtime.
 *
 * Zero means absent throughout: a NULL string, an empty list, a `maybe` that is not known.
 * Strings are valid UTF-8. The record owns all that it points to.
 */
#ifndef GCTRACE_MODEL_RECORD_H
#define GCTRACE_MODEL_RECORD_H

#include "abi/maps.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORD_SCHEMA 1

struct maybe {
	bool known;
	uint64_t value;
};

static inline struct maybe known(uint64_t value)
{
	return (struct maybe){ true, value };
}

static inline struct maybe unless_zero(uint64_t value)
{
	return (struct maybe){ value != 0, value };
}

static inline void add_up(struct maybe *sum, struct maybe value)
{
	if (value.known)
		*sum = known(sum->value + value.value);
}

#define LIST(type)                                                                                 \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count;                                                                      \
	}

struct source {
	const char *feature;
	const char *source;
};

struct unavailable {
	const char *feature;
	const char *reason;
};

/* A memory size in force, and the runtime's option that sets it. */
struct memory_size {
	const char *name;
	const char *option;
	struct maybe bytes;
};

struct filters {
	bool summary_only;
	bool pauses_only;
	struct maybe slower_than_ns;
};

/* The tightest of the limits that the target's cgroups and their parents set. */
struct limits {
	const char *cpu_cgroup;
	struct maybe cpu_quota_us;
	struct maybe cpu_period_us;
	const char *memory_cgroup;
	struct maybe memory_bytes;
};

struct machine {
	struct maybe cpus; /* that the process may run on */
	struct maybe memory_bytes;
	struct maybe swap_bytes;
};

/* One of the runtime's settings. A boolean's value is 0 or 1; a limit that is off has none. */
struct flag {
	const char *name;
	struct maybe value;
	bool chosen; /* by the user, and not by the runtime */
};

/* What Kubernetes calls the container that a process is in. */
struct kubernetes {
	const char *pod_namespace;
	const char *pod;
	const char *container;
	/* By which those are looked up. They are in no output. */
	const char *pod_uid;
	const char *container_id;
};

/* Serves the `attach`, `info` and `process` records. */
struct description {
	struct maybe schema;
	const char *runtime;
	const char *version;
	const char *collector;
	const char *command; /* the main class or the program's name, never its arguments */
	const char *container_id;
	const char *pod_uid;
	struct kubernetes kubernetes;
	bool experimental;
	struct maybe heap_max_bytes;
	struct maybe gc_threads;
	struct limits limits;
	struct machine machine;
	struct filters filters;
	LIST(struct flag) flags;
	LIST(struct source) sources;
	LIST(struct unavailable) unavailable;
	LIST(struct memory_size) sizes;
};

/* One long wait of one thread. Which of the details it has depends on the cause. */
struct long_wait {
	const char *cause;
	const char *thread;
	struct maybe duration_ns;
	const char *cgroup;
	struct maybe quota_us;
	struct maybe period_us;
	const char *cpu_holder;
	bool cpu_holder_is_own; /* a thread of the target, not another command */
	const char *syscall;
	const char *file;
	LIST(const char *) kernel_stack; /* the function that it slept in, then the callers */
};

/* A command or thread that had the CPU while the pause's threads waited for it. */
struct cpu_holder {
	const char *name;
	bool is_own;
	struct maybe held_ns;
};

/* Why a pause, or all of a summary's, took that long. */
struct why {
	struct maybe ns[GCTRACE_DELAY_COUNT];
	struct maybe kernel_ns[GCTRACE_KERNEL_WORK_COUNT]; /* parts of the time spent running */
	const char *verdict;
	const char *last_thread;
	struct maybe minor_faults;
	struct maybe major_faults;
	LIST(struct long_wait) waits; /* the longest of each cause */
	struct long_wait wait_after_end;
	LIST(struct cpu_holder) cpu_holders; /* longest total first */
};

/* A pause that has been open for this long gets an `open_pause` record. */
#define OPEN_PAUSE_NS UINT64_C(1000000000)

/* Serves the `pause` and `open_pause` records. */
struct pause {
	const char *operation;
	bool gc;
	bool partial;	 /* it began before the attach */
	bool unfinished; /* it was still open when the trace ended */
	struct maybe domain;
	struct maybe duration_ns;
	struct maybe ttsp_ns;
	LIST(uint64_t) gc_ids;
	const char *requester;
	LIST(const char *) requester_stack; /* innermost frame first */
	struct why why;
	/* Set by the join: those of its collections that ended with it. */
	LIST(const struct collection *) collections;
};

struct timed_phase {
	const char *name;
	struct maybe level;
	bool concurrent;
	struct maybe offset_ns; /* of its start from the collection's */
	struct maybe duration_ns;
	struct maybe workers; /* that ran it; the duration is then the longest one's */
};

struct memory_pool {
	const char *name;
	struct maybe before;
	struct maybe after;
	struct maybe max;
};

typedef LIST(struct memory_pool) pool_list_t;

struct collection {
	struct maybe gc_id;
	struct maybe domain;
	const char *kind;
	const char *cause;
	bool concurrent;
	bool partial;
	struct maybe duration_ns;
	struct maybe figures[FIGURE_COUNT];
	pool_list_t pools;
	const char *failure;
	bool evacuation_failed; /* the failure is one to move objects */
	bool trigger_is_humongous;
	const char *trigger_thread;
	const char *requester;		  /* the thread that asked for it outright */
	LIST(const char *) trigger_stack; /* innermost frame first */
	LIST(struct timed_phase) phases;
	/* Set by the join: a pause follows that lists it among its `collections`. */
	bool joined;
};

struct stall {
	const char *kind;
	const char *thread;
	struct maybe duration_ns;
	struct maybe bytes;
	struct maybe count; /* of the short waits that it is the sum of */
	bool lower_bound;
	bool unfinished;
};

struct status {
	const char *from;
	const char *to;
	struct maybe duration_ns; /* spent in `from` */
};

struct compile {
	const char *method;
	struct maybe tier;
	const char *role;
	const char *result;
	struct maybe duration_ns;
};

struct jvmti {
	const char *event;
	const char *phase;
	const char *thread_state;
	const char *error;
};

struct kind_count {
	const char *kind;
	struct maybe count;
};

struct kind_counts {
	struct maybe total;
	LIST(struct kind_count) kinds; /* largest first */
};

struct root_counts {
	struct maybe duration_ns;
	struct kind_counts roots;
	struct kind_counts references;
	bool truncated; /* there were more references */
};

struct class_count {
	const char *name;
	struct maybe instances;
	struct maybe bytes;
	struct maybe growth_bytes; /* an int64_t */
	uint64_t eden_bytes;	   /* for model/heap_growth.h; no format has it */
};

/* The name of the one space of a collector without generations. */
#define UNDIVIDED_HEAP "heap"

struct heap_space {
	const char *name;
	struct maybe walked_bytes;
	struct maybe skipped_bytes;
};

/* What one walk found in a heap. */
struct class_histogram {
	struct maybe duration_ns;
	bool includes_garbage;
	bool estimate;
	const char *estimate_reason;
	struct maybe walked_bytes;
	struct maybe skipped_bytes;
	LIST(struct heap_space) spaces;
	struct maybe unused_tlab_bytes;
	const char *filler_class; /* which they are counted as */
	struct maybe growth_ns;	  /* since the first walk */
	bool growth_includes_eden;
	/* Of all classes, whether listed or not. */
	struct maybe class_count;
	struct maybe instances;
	struct maybe bytes;
	LIST(struct class_count) classes; /* largest first */
	uint64_t
		collections; /* the JVM's count so far, for model/heap_growth.h; no format has it */
};

struct bucket {
	uint64_t upper_ns;
	uint64_t count;
};

struct histogram {
	const char *name;
	const char *label;
	struct maybe level; /* of a phase */
	const char *parent; /* and the phases that it is part of: see model/phase_path.h */
	bool concurrent;
	struct maybe count;
	struct maybe sum_ns;
	struct maybe max_ns;
	struct maybe p50_ns;
	struct maybe p99_ns;
	LIST(struct bucket) buckets; /* those in use, ascending */
};

/* One row of a "most often" table called `name`. A table's rows are adjacent, largest first. */
struct ranking {
	const char *name;
	const char *label; /* the frames of a stack are separated by " <- " */
	struct maybe count;
};

/* One row of an enum count_table. Which of the names and sums it has depends on the table. */
struct count_row {
	const char *kind;
	const char *cause;
	const char *operation;
	const char *thread;
	struct maybe count;
	struct maybe sum_ns;
	struct maybe bytes;
	LIST(const char *) stack; /* the thread's latest, innermost frame first */
};

/* What the samples of one class and stack, or those of one thread, stand for. */
struct allocation {
	const char *class;
	LIST(const char *) stack; /* innermost frame first: see model/frames.h */
	const char *thread;
	struct maybe bytes;
	struct maybe samples;
	struct maybe largest_bytes; /* of one object */
};

typedef LIST(struct allocation) allocation_list_t;

/* With --alloc. See model/allocations.h. */
struct allocations {
	allocation_list_t sites; /* largest first, as the threads are */
	allocation_list_t threads;
	struct maybe unsampled_bytes;
	LIST(const char *) caveats;
};

struct live_point {
	struct maybe time_ns;
	struct maybe bytes;
};

/* One enum gctrace_process_delay. */
struct delay {
	const char *kind;
	struct maybe total_ns; /* in which at least one thread was held up so */
	struct maybe limit_bytes;
	struct long_wait longest;
};

/* A conclusion, with what it rests on and what to do. docs/findings.md has each `id`. */
struct finding {
	const char *id;
	const char *severity;
	const char *title;
	const char *evidence;
	const char *remedy;
	struct maybe cost_ns;
	bool has_passed; /* a live trace has seen no sign of it lately; it is in no output */
};

/* A finding that might hold for all that the trace can tell. */
struct unchecked {
	const char *id;
	const char *reason;
};

struct summary {
	bool final;
	bool excerpt;	 /* it is of a range that a report chose, and not all since the attach */
	bool incomplete; /* it is made from events, and some are known to be missing */
	struct maybe traced_ns;
	struct maybe stopped_ns;
	struct maybe current_pause_ns; /* the part of that in a long pause that is still open */
	struct pause current_pause;    /* its operation and why, unless the summary is final */
	struct maybe cpu_ns;	       /* that the process has used */
	bool oom_killed;
	bool dropped_probes; /* the optional ones, as they fired too often */
	struct maybe stalled_ns;
	struct maybe any_stalled_ns; /* in which at least one thread was stalled */
	bool stalled_is_lower_bound;
	LIST(struct unavailable) unavailable; /* see model/unseen.h */
	struct maybe lost;
	struct maybe lost_by[LOSS_COUNT];
	struct maybe figures[FIGURE_COUNT]; /* see abi/figures.h */
	pool_list_t pools;		    /* of the latest collection that had any */
	struct maybe heap_after_time_ns;
	LIST(struct live_point) live_set;	     /* oldest first */
	LIST(struct count_row) counts[COUNT_TABLES]; /* see model/counts.h */
	LIST(struct histogram) histograms;
	LIST(struct ranking) rankings;
	struct allocations allocations;
	struct why why;
	/* The most that one pause had of each part of that. */
	struct maybe why_max_ns[GCTRACE_DELAY_COUNT];
	struct maybe kernel_max_ns[GCTRACE_KERNEL_WORK_COUNT];
	LIST(struct delay) delays;
	LIST(struct finding) findings; /* worst first */
	LIST(struct unchecked) unchecked;
	const char *advice; /* the first finding's remedy */
};

/* One side of a comparison: the targets of one command, added up. It has no pid if it had none. */
struct compared_run {
	LIST(uint64_t) pids;
	const char *command;
	const char *runtime;
	const char *version;
	const char *collector;
	struct maybe since_ns;
	struct maybe until_ns;
	bool incomplete; /* as in a summary */
	bool stalled_is_lower_bound;
	LIST(const char *) notes;
};

/* One figure in both runs. model/comparison.h has the names. */
struct change {
	const char *name;
	struct maybe before;
	struct maybe after;
};

struct finding_change {
	const char *id;
	const char *title;
	const char *change; /* see model/comparison.h */
	const char *before; /* its severity in each run that has it */
	const char *after;
	const char *evidence; /* from the later of those */
	const char *reason;   /* why the other run cannot tell */
};

struct comparison {
	struct compared_run before;
	struct compared_run after;
	LIST(struct change) changes;
	LIST(struct finding_change) findings;
};

struct detach {
	const char *reason; /* "exit", "exec" or "stopped" */
	struct maybe exit_code;
	struct maybe signal;
	bool oom_killed;
};

enum record_type {
	RECORD_ATTACH,
	RECORD_PAUSE,
	RECORD_OPEN_PAUSE,
	RECORD_COLLECTION,
	RECORD_STALL,
	RECORD_STATUS,
	RECORD_COMPILE,
	RECORD_JVMTI,
	RECORD_DETACH,
	RECORD_SUMMARY,
	RECORD_PROCESS,
	RECORD_INFO,
	RECORD_ROOTS,
	RECORD_FINDING,
	RECORD_HEAP,
	RECORD_COMPARISON,
	RECORD_TYPE_COUNT
};

typedef struct record {
	enum record_type type;
	struct maybe target;
	struct maybe pid;
	struct maybe time_ns; /* its start, since the Unix epoch */
	union {
		struct description description;
		struct pause pause;
		struct collection collection;
		struct stall stall;
		struct status status;
		struct compile compile;
		struct jvmti jvmti;
		struct root_counts root_counts;
		struct detach detach;
		struct summary summary;
		struct finding finding;
		struct class_histogram heap;
		struct comparison comparison;
	};
	GPtrArray *owned;
} record_t;

/* For one of a pause's `collections`. */
static inline const struct record *record_of_collection(const struct collection *collection)
{
	return (const struct record *)((const char *)collection -
				       offsetof(struct record, collection));
}

/* Its time is now. */
struct record *record_new(enum record_type type);
void record_free(struct record *record);
/* A second handle on a record that is only lent. What the join added to it is not valid there. */
struct record *record_share(const struct record *record);
/* An array that owns its records. */
GPtrArray *records_new(void);

/* Hands g_malloc()ed memory, or NULL, to the record, and returns it. */
void *record_keep(struct record *record, void *memory);
/* A copy of valid UTF-8, or NULL. */
const char *record_text(struct record *record, const char *text);
/* What one of libgctranslate's functions makes of `value`. */
typedef int (*translate_fn)(char *buffer, size_t size, uint64_t value);
const char *record_translate(struct record *record, translate_fn translate, uint64_t value);

/* Adds a zeroed item to one of the record's lists and returns it. Earlier items may move. */
#define RECORD_APPEND(record, list)                                                                \
	((list).items = record_grow(record, (list).items, (list).count, sizeof(*(list).items)),    \
	 &(list).items[(list).count++])
void *record_grow(struct record *record, void *items, size_t count, size_t item_size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(record_t, record_free)

#endif
