/* The phases of an open collection. They are counted when it closes. */
#include "core/collection.h"

int phase_add(struct target_slot *target, struct open_collection *collection, struct phase *phase)
{
	__u64 index, above;
	__u32 path;

	if (!target || !collection || !phase)
		return 0;
	above = phase->level - 1;
	barrier_var(above);
	if (above < MAX_PHASE_DEPTH)
		phase->parent = collection->paths[above];
	else if (phase->level)
		return lose(target, LOSS_TOO_DEEP);
	else
		phase->parent = 0;
	path = phase_path(phase->parent, phase->name);
	for (__u32 level = 0; level < MAX_PHASE_DEPTH; level++)
		if (level >= phase->level)
			collection->paths[level] = path;
	index = collection->event.phase_count;
	barrier_var(index);
	if (index >= MAX_PHASES)
		return lose(target, LOSS_TOO_MANY);
	collection->event.phases[index] = *phase;
	collection->event.phase_count = index + 1;
	return 0;
}

/* A phase that cannot be kept still takes a level, so that its end closes no other. */
int phase_begin(struct target_slot *target, struct open_collection *collection, __u64 name,
		bool concurrent, __u64 now_ns)
{
	struct phase phase = {
		.name = name,
		.start_ns = now_ns,
		.duration_ns = UNKNOWN_NS,
		.concurrent = concurrent,
	};
	__u64 level;

	if (!target || !collection)
		return 0;
	level = collection->depth++;
	barrier_var(level);
	if (level >= MAX_PHASE_DEPTH)
		return lose(target, LOSS_TOO_DEEP);
	phase.level = level;
	collection->open_phases[level] = collection->event.phase_count;
	return phase_add(target, collection, &phase);
}

int phase_end(struct target_slot *target, struct open_collection *collection, __u64 now_ns)
{
	struct phase *phase;
	__u64 level, index;

	if (!target || !collection)
		return 0;
	if (!collection->depth) /* in a partial collection, the phase began before the attach */
		return collection->event.partial ? 0 : lose(target, LOSS_UNBALANCED);
	level = --collection->depth;
	barrier_var(level);
	if (level >= MAX_PHASE_DEPTH)
		return 0;
	index = collection->open_phases[level];
	barrier_var(index);
	if (index >= MAX_PHASES)
		return 0;
	phase = &collection->event.phases[index];
	phase->duration_ns = now_ns - phase->start_ns;
	return 0;
}
