/*
 * What to attach for one target: sets of probes, each for one feature and each attached whole or
 * not at all, and the reason for each feature that has none. Making a plan touches no kernel state.
 */
#ifndef GCTRACE_RUNTIME_PLAN_H
#define GCTRACE_RUNTIME_PLAN_H

#include "model/record.h"
#include "process/mapped_image.h"

/* One probe, as a module lists it. A list ends with an empty one. */
struct probe_spec {
	const char *program; /* its name in bpf/ */
	const char *symbol;  /* a pattern; the entry of every function that matches is probed */
	const char *provider;
	const char *usdt;
	uint64_t address;  /* a function's entry, known for certain some other way */
	uint32_t argument; /* for uprobe_argument() or usdt_argument() */
	/* With a `callee`, the probe is on a call in the function `symbol`, not on its entry. */
	struct {
		const char *callee; /* a pattern, as `symbol` is */
		unsigned int index; /* by address, among those of that callee, */
		unsigned int count; /* of which it must have just this many */
	} call;
};

/* clang-format off */
/* A list for plan_try(). */
#define PROBES(...) (const struct probe_spec[]){ __VA_ARGS__, { 0 } }
/* clang-format on */
#define SYMBOL(pattern) .symbol = (pattern)
#define USDT(provider_name, probe_name) .provider = (provider_name), .usdt = (probe_name)

/* One probe, found. */
struct probe {
	const char *program;
	const char *provider; /* NULL for a plain uprobe at `file_offset` */
	const char *usdt;
	uint64_t file_offset;
	uint32_t argument;
};

enum probe_need {
	PROBES_REQUIRED, /* the target is not traced without them */
	PROBES_OPTIONAL, /* dropped if the kernel refuses them, or if they fire too often */
};

struct probe_set {
	const char *feature;
	const char *source; /* "symbols" or "usdt" */
	enum probe_need need;
	struct image *image;
	GArray *probes; /* struct probe */
};

struct plan {
	GPtrArray *sets;
	GArray *sources;     /* struct source: features that need no probes of their own */
	GArray *unavailable; /* struct unavailable */
	bool pauses_only;
	uint64_t adapter_state[ADAPTER_STATE_SIZE / 8];
};

struct plan *plan_new(void);
void plan_free(struct plan *plan);

/*
 * Adds the set and returns true if the image has every one of its probes. `symbols` may be NULL
 * if no spec names one. Feature, program and USDT names must be static; `specs` need not be.
 */
bool plan_try(struct plan *plan, const char *feature, enum probe_need need, struct image *image,
	      const struct symbols *symbols, const struct probe_spec *specs);
/* A feature that comes with the probes of another. */
void plan_provides(struct plan *plan, const char *feature, const char *source);
void plan_unavailable(struct plan *plan, const char *feature, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The struct that the adapter finds with ADAPTER_STATE(), zeroed at first. */
#define PLAN_ADAPTER_STATE(plan, type) ((type *)(void *)(plan)->adapter_state)

bool plan_has_feature(const struct plan *plan, const char *feature);
bool plan_uses_program(const struct plan *plan, const char *program);
/* Fills in a description's `sources` and `unavailable`. */
void plan_describe(const struct plan *plan, struct record *record);

#endif
