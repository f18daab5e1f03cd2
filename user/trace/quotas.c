#include "trace/quotas.h"

#include "abi/events.h"

#include <bpf/btf.h>
#include <unistd.h>

#define USDT_SPECS_FOR_ONE_TARGET 256
/* Up to this many targets, each has as much of the ring as a lone one. */
#define TARGETS_WITH_A_WHOLE_RING 4
/* With more, the ring has at least this for each. A quarter of it is a pool to borrow from. */
#define LEAST_RING_BYTES_A_TARGET (64U << 10)
/* More targets share the room of this many in the maps that stand in for task storage. */
#define TARGETS_WITH_OWN_TASKS 4

static struct bpf_map *map_named(const struct bpf_object *object, const char *name)
{
	return bpf_object__find_map_by_name(object, name);
}

static const struct btf_type *key_type(const struct bpf_object *object, const struct bpf_map *map)
{
	return btf__type_by_id(bpf_object__btf(object), bpf_map__btf_key_type_id(map));
}

bool map_is_keyed_by_target(const struct bpf_object *object, const struct bpf_map *map)
{
	return bpf_map__type(map) == BPF_MAP_TYPE_HASH && btf_is_struct(key_type(object, map));
}

static bool is_keyed_by_task(const struct bpf_object *object, const struct bpf_map *map)
{
	return !strcmp(
		btf__name_by_offset(bpf_object__btf(object), key_type(object, map)->name_off),
		"task_address");
}

static bool is_unused(const struct bpf_map *map, const struct kernel_config *config)
{
	const char *name = bpf_map__name(map);

	return (!config->jit && g_str_has_prefix(name, "jit_")) ||
	       (!config->why && !strcmp(name, "threads")) ||
	       (!config->follow_processes && !strcmp(name, "followed"));
}

static void scale_map(struct bpf_map *map, const struct kernel_config *config, unsigned int times)
{
	bpf_map__set_max_entries(map,
				 is_unused(map, config) ? 1 : bpf_map__max_entries(map) * times);
}

static void size_hash_map(struct bpf_map *map, const struct kernel_config *config, bool portable)
{
	scale_map(map, config, config->max_targets);
	/* On an older kernel, a tracing program that takes memory could deadlock in the allocator.
	 */
	if (portable)
		bpf_map__set_map_flags(map, bpf_map__map_flags(map) & ~(uint32_t)BPF_F_NO_PREALLOC);
	/* Where targets come and go, most slots stay empty, so memory is taken as it is used. */
	else if (!config->only_for)
		bpf_map__set_map_flags(map, bpf_map__map_flags(map) | BPF_F_NO_PREALLOC);
}

static void size_ring(struct bpf_map *ring, unsigned int targets, struct target_slot *blank)
{
	uint32_t least_bytes =
		MAX(MIN(targets, TARGETS_WITH_A_WHOLE_RING) * RING_BYTES_FOR_ONE_TARGET,
		    targets * LEAST_RING_BYTES_A_TARGET);
	uint32_t bytes = 1U << g_bit_storage(least_bytes - 1); /* the kernel wants a power of two */

	bpf_map__set_max_entries(ring, bytes);
	blank->ring_pool_bytes = targets > TARGETS_WITH_A_WHOLE_RING ? bytes / 4 : 0;
	blank->ring_share_bytes =
		MIN((bytes - blank->ring_pool_bytes) / targets, RING_BYTES_FOR_ONE_TARGET);
}

void quotas_size_maps(struct bpf_object *object, const struct kernel_config *config, bool portable,
		      struct target_slot *blank)
{
	unsigned int targets = config->max_targets;
	struct bpf_map *map;

	blank->histogram_quota = bpf_map__max_entries(map_named(object, "histograms"));
	blank->name_quota = bpf_map__max_entries(map_named(object, "names"));
	blank->open_quota = bpf_map__max_entries(map_named(object, "open_pauses"));

	bpf_object__for_each_map (map, object) {
		if (map_is_keyed_by_target(object, map))
			size_hash_map(map, config, portable);
		else if (portable && is_keyed_by_task(object, map))
			scale_map(map, config, MIN(targets, TARGETS_WITH_OWN_TASKS));
	}
	size_ring(map_named(object, "events"), targets, blank);
	bpf_map__set_max_entries(map_named(object, "targets"), targets);
	bpf_map__set_max_entries(map_named(object, "watches"),
				 config->why ? WATCHES_FOR_ONE_TARGET * targets : 1);
	if (!config->follow_processes)
		bpf_map__set_max_entries(map_named(object, "process_events"),
					 (uint32_t)getpagesize());
	/* A dropped target keeps its specs until its links are gone, hence the spare share. */
	bpf_map__set_max_entries(map_named(object, "__bpf_usdt_specs"),
				 USDT_SPECS_FOR_ONE_TARGET * (targets + !config->only_for));
}
