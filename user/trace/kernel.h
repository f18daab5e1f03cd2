/* The one loaded BPF object: its programs, its maps, and a slot in them for each target. */
#ifndef GCTRACE_TRACE_KERNEL_H
#define GCTRACE_TRACE_KERNEL_H

#include "runtime/runtime.h"

#include <bpf/libbpf.h>

#define MAX_TARGETS (1U << TARGET_SLOT_BITS)
#define KERNEL_BTF_PATH "/sys/kernel/btf/vmlinux"

struct kernel;

/*
 * The maps are sized for `max_targets`. If `only_for` is an array of planned instances, only the
 * programs that they use are loaded, which is quicker; NULL loads them all. With `why`, the
 * scheduler hooks are attached too, until the unload.
 */
struct kernel *kernel_load(unsigned int max_targets, const GPtrArray *only_for, bool why,
			   struct error *err);
void kernel_unload(struct kernel *kernel);

/* Whether its uprobe programs were loaded for uprobe_multi links, or else for perf events. */
bool kernel_uses_multi(const struct kernel *kernel);
struct bpf_program *kernel_program(const struct kernel *kernel, const char *name);
int kernel_map_fd(const struct kernel *kernel, const char *name);

/* A zeroed slot with a new id and its quotas, shared with the kernel; NULL if all are taken. */
struct target_slot *kernel_take_slot(struct kernel *kernel);
/* Removes all of the target's map entries too. No program may still be running for it. */
void kernel_release_slot(struct kernel *kernel, struct target_slot *slot);
/* Returns when every program that was running has finished. */
void kernel_wait_for_programs(void);

/* Visits one target's entries in a hash map. */
void kernel_each_entry(const struct kernel *kernel, const char *map, uint32_t target,
		       entry_fn visit, void *context);
/* While on, that reads a copy of each map, so that many targets cost one walk of it. */
void kernel_read_maps_once(struct kernel *kernel, bool on);

#endif
