/*
 * Sizes the maps so that every target's quota is there for it, whatever the others do. As bpf/
 * declares them, the maps have room for one target.
 */
#ifndef GCTRACE_TRACE_QUOTAS_H
#define GCTRACE_TRACE_QUOTAS_H

#include "abi/maps.h"
#include "trace/kernel_config.h"

#include <bpf/libbpf.h>

/* Before the load. Fills in the quotas of `blank`, from which each target's slot starts. */
void quotas_size_maps(struct bpf_object *object, const struct kernel_config *config, bool portable,
		      struct target_slot *blank);
/* Whether the map's keys begin with a target's id. */
bool map_is_keyed_by_target(const struct bpf_object *object, const struct bpf_map *map);

#endif
