#include "session/examine.h"

#include "session/main_call.h"

#include <malloc.h>

struct errand {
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
	struct errand *errand = data;

	errand->traced = tracer_has(errand->tracer, errand->pid, errand->runtime);
	errand->has_room = tracer_has_room(errand->tracer);
}

static void adopt(void *data)
{
	struct errand *errand = data;

	ask(errand);
	if (!errand->traced)
		errand->traced = tracer_adopt(errand->tracer, g_steal_pointer(&errand->prepared),
					      errand->err);
}

static enum finding trace(struct tracer *tracer, struct instance *found, struct error *err)
{
	g_autoptr(instance_t) instance = found;
	struct errand errand = { tracer, process_pid(found->process), found->runtime, .err = err };

	if (!main_call(ask, &errand) || errand.traced)
		return FOUND_TRACED;
	if (!errand.has_room) {
		fail(err, "the limit on targets is reached; raise --max-targets");
		return FOUND_NO_ROOM;
	}
	errand.prepared = tracer_prepare(tracer, g_steal_pointer(&instance), err);
	if (errand.prepared && !main_call(adopt, &errand))
		errand.traced = true; /* gctrace is stopping, and there is no fault to report */
	if (errand.prepared)
		tracer_discard(errand.prepared);
	malloc_trim(0); /* the symbol tables */
	return errand.traced ? FOUND_TRACED : FOUND_FAULT;
}

enum finding examine(struct tracer *tracer, struct process *process, struct error *err)
{
	static const enum finding by_presence[] = {
		[RUNTIME_ABSENT] = FOUND_NOTHING,
		[RUNTIME_STARTING] = FOUND_STARTING,
		[RUNTIME_READY] = FOUND_TRACED,
		[RUNTIME_UNUSABLE] = FOUND_FAULT,
	};
	g_autoptr(GPtrArray) found = instances_new();
	enum finding finding = by_presence[instances_find(process, found, err)];

	while (found->len) {
		enum finding outcome = trace(tracer, g_ptr_array_steal_index(found, 0), err);

		if (finding == FOUND_TRACED)
			finding = outcome;
	}
	return finding;
}
