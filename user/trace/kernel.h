/* The one loaded BPF object: its programs, its maps, and a slot in them for each target. */
#ifndef GCTRACE_TRACE_KERNEL_H
#define GCTRACE_TRACE_KERNEL_H

#include "trace/cookies.h"
#include "trace/object.h"

#define MAX_TARGETS (1U << TARGET_SLOT_BITS)

struct kernel;

struct kernel *kernel_load(const struct kernel_config *config, struct error *err);
/* Loads the same programs and unloads them, with nothing attached. */
bool kernel_can_load(const struct kernel_config *config, struct object_limits *limits,
		     struct error *err);
void kernel_detach_hooks(struct kernel *kernel);
void kernel_unload(struct kernel *kernel);

/* Whether its uprobe programs were loaded for uprobe_multi links, or else for perf events. */
bool kernel_uses_multi(const struct kernel *kernel);
const struct object *kernel_object(const struct kernel *kernel);
/* NULL if the kernel has its own. */
const struct cookies *kernel_cookies(const struct kernel *kernel);
struct bpf_program *kernel_program(const struct kernel *kernel, const char *name);
struct bpf_map *kernel_map(const struct kernel *kernel, const char *name);
int kernel_map_fd(const struct kernel *kernel, const char *name);

/* A zeroed slot with a new id and its quotas, shared with the kernel; NULL if all are taken. */
struct target_slot *kernel_take_slot(struct kernel *kernel);
/* NULL if no target has that id any more. */
const struct target_slot *kernel_slot_of(const struct kernel *kernel, uint32_t id);
/* Removes all of the target's map entries too. No program may still be running for it. */
void kernel_release_slot(struct kernel *kernel, struct target_slot *slot);
/* Waits for every program that is running to finish: an RCU grace period. Returns 0 or an errno. */
int kernel_wait_for_programs(const struct kernel *kernel);

/* Visits one target's entries in a hash map. */
void kernel_each_entry(const struct kernel *kernel, const char *map, uint32_t target,
		       entry_fn visit, void *context);
/* While on, that reads a copy of each map, so that many targets cost one walk of it. */
void kernel_read_maps_once(struct kernel *kernel, bool on);

#endif
