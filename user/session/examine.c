#include "session/examine.h"

#include "base/file.h"
#include "process/loader.h"
#include "process/scan.h"
#include "session/main_call.h"

#include <malloc.h>

/* Enough to look into one process. With fewer, a file that fails to open would hide a runtime. */
#define DESCRIPTORS_TO_EXAMINE 12
/* Probes leave these for that, and for scans, scrapes and the log. */
#define DESCRIPTORS_KEPT_FREE 20

/* These need threads that a fork leaves behind, so their child can only call exec. */
static const char *const fork_is_fatal_to[] = { "hotspot", "openj9", "go", "node", "dotnet", NULL };

struct adoption {
	struct tracer *tracer;
	pid_t pid;
	const struct runtime *runtime;
	struct prepared *prepared;
	struct error *err;
	bool traced;
	bool has_room;
};

static void ask(void *data)
{
	struct adoption *adoption = data;

	adoption->traced = tracer_has(adoption->tracer, adoption->pid, adoption->runtime);
	adoption->has_room = tracer_has_room(adoption->tracer);
}

static void adopt(void *data)
{
	struct adoption *adoption = data;

	ask(adoption);
	if (!adoption->traced)
		adoption->traced = tracer_adopt(
			adoption->tracer, g_steal_pointer(&adoption->prepared), adoption->err);
}

static bool has_descriptors(unsigned int count, struct error *err)
{
	return file_descriptors_are_free(count) || fail(err, OUT_OF_DESCRIPTORS);
}

static enum outcome attach(struct adoption *adoption, struct instance *unplanned)
{
	g_autoptr(instance_t) instance = unplanned;
	unsigned int descriptors;

	if (!tracer_plan(adoption->tracer, instance, &descriptors, adoption->err))
		return OUTCOME_FAILED;
	if (!has_descriptors(descriptors + DESCRIPTORS_KEPT_FREE, adoption->err))
		return OUTCOME_NO_ROOM;
	adoption->prepared =
		tracer_prepare(adoption->tracer, g_steal_pointer(&instance), adoption->err);
	if (adoption->prepared && !main_call(adopt, adoption))
		adoption->traced = true; /* gctrace is stopping, and there is no fault to report */
	if (adoption->prepared)
		tracer_discard(adoption->prepared);
	return adoption->traced ? OUTCOME_TRACED : OUTCOME_FAILED;
}

static enum outcome trace(struct tracer *tracer, struct instance *found, struct error *err)
{
	g_autoptr(instance_t) instance = found;
	struct adoption adoption = { tracer, process_pid(found->process), found->runtime,
				     .err = err };

	if (!main_call(ask, &adoption) || adoption.traced)
		return OUTCOME_TRACED;
	if (!adoption.has_room) {
		fail(err, "the limit on targets is reached; raise --max-targets");
		return OUTCOME_NO_ROOM;
	}

	enum outcome outcome = attach(&adoption, g_steal_pointer(&instance));

	malloc_trim(0); /* the symbol tables */
	return outcome;
}

static enum outcome trace_all(struct tracer *tracer, struct process *process,
			      struct examination *examination)
{
	static const enum outcome by_presence[] = {
		[RUNTIME_ABSENT] = OUTCOME_NO_RUNTIME,
		[RUNTIME_STARTING] = OUTCOME_STARTING,
		[RUNTIME_READY] = OUTCOME_TRACED,
		[RUNTIME_UNUSABLE] = OUTCOME_FAILED,
	};

	if (examination->wait_for_loader && loader_is_busy(process)) {
		fail(&examination->err, "it has not loaded its libraries");
		return OUTCOME_STARTING;
	}

	g_autoptr(GPtrArray) found = instances_new();
	enum presence presence = instances_find(process, found, &examination->err);
	enum outcome outcome = by_presence[presence];

	/* One that is ending looks unusable too. */
	examination->has_runtime =
		presence == RUNTIME_UNUSABLE
			? scan_is_same_process(examination->pid, examination->identity)
			: presence != RUNTIME_ABSENT;
	while (found->len) {
		struct instance *instance = g_ptr_array_steal_index(found, 0);

		examination->survives_fork |=
			!g_strv_contains(fork_is_fatal_to, instance->runtime->name);

		enum outcome next = trace(tracer, instance, &examination->err);

		examination->is_traced |= next == OUTCOME_TRACED;
		if (outcome == OUTCOME_TRACED)
			outcome = next;
	}
	return outcome;
}

enum outcome examine(struct tracer *tracer, struct examination *examination)
{
	struct error *err = &examination->err;
	pid_t pid = examination->pid;

	if (!has_descriptors(DESCRIPTORS_TO_EXAMINE, err))
		return OUTCOME_NO_ROOM;

	g_autoptr(process_t) process = process_open(pid, err);
	/* The pid may have passed to a process that was not chosen. */
	enum outcome outcome = process && scan_is_same_process(pid, examination->identity)
				       ? trace_all(tracer, process, examination)
				       : OUTCOME_FAILED;

	g_clear_pointer(&process, process_unref);
	if (outcome != OUTCOME_TRACED && !has_descriptors(DESCRIPTORS_TO_EXAMINE, err))
		return OUTCOME_NO_ROOM;
	return scan_is_same_process(pid, examination->identity) ? outcome : OUTCOME_GONE;
}
