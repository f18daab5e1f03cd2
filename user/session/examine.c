#include "session/examine.h"

#include "session/main_call.h"

#include <malloc.h>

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
	adoption.prepared = tracer_prepare(tracer, g_steal_pointer(&instance), err);
	if (adoption.prepared && !main_call(adopt, &adoption))
		adoption.traced = true; /* gctrace is stopping, and there is no fault to report */
	if (adoption.prepared)
		tracer_discard(adoption.prepared);
	malloc_trim(0); /* the symbol tables */
	return adoption.traced ? OUTCOME_TRACED : OUTCOME_FAILED;
}

enum outcome examine(struct tracer *tracer, struct process *process, struct error *err)
{
	static const enum outcome by_presence[] = {
		[RUNTIME_ABSENT] = OUTCOME_NO_RUNTIME,
		[RUNTIME_STARTING] = OUTCOME_STARTING,
		[RUNTIME_READY] = OUTCOME_TRACED,
		[RUNTIME_UNUSABLE] = OUTCOME_FAILED,
	};
	g_autoptr(GPtrArray) found = instances_new();
	enum outcome outcome = by_presence[instances_find(process, found, err)];

	while (found->len) {
		enum outcome next = trace(tracer, g_ptr_array_steal_index(found, 0), err);

		if (outcome == OUTCOME_TRACED)
			outcome = next;
	}
	return outcome;
}
