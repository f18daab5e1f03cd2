#include "trace/kernel.h"

#include "base/file.h"
#include "base/thread.h"
#include "trace/fault_hooks.h"
#include "trace/quotas.h"
#include "trace/refusal.h"
#include "trace/uprobe.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>

#define BATCH_ENTRIES 64
#define EVERY_TARGET UINT32_MAX
#define PADDED(size) (((size_t)(size) + 7) / 8 * 8)

struct kernel {
	struct object object;
	struct cookies *cookies; /* NULL if the kernel has its own */
	GPtrArray *hooks;	 /* struct bpf_link */
	unsigned int max_targets;
	int grace_inner;
	int grace_outer;
	GMutex slots_lock;
	struct target_slot *slots;
	uint32_t generation;
	GHashTable *copies; /* by map: a GByteArray of its keys and values in turn; or NULL */
};

struct bpf_map *kernel_map(const struct kernel *kernel, const char *name)
{
	return bpf_object__find_map_by_name(kernel->object.libbpf, name);
}

/* The others that are no probes are run on request, or attached by attach_memory_hooks(). */
static bool names_its_tracepoint(const struct bpf_program *program)
{
	const char *section = bpf_program__section_name(program);

	return g_str_has_prefix(section, "tp_btf/") || g_str_has_prefix(section, "raw_tp/");
}

static bool attach_hooks(struct kernel *kernel, struct error *err)
{
	struct bpf_program *program;

	bpf_object__for_each_program (program, kernel->object.libbpf) {
		if (!names_its_tracepoint(program) || !bpf_program__autoload(program))
			continue;

		struct bpf_link *link = bpf_program__attach(program);

		if (!link)
			return fail(err,
				    "cannot attach to the scheduler: %s; --no-why does without",
				    g_strerror(errno));
		g_ptr_array_add(kernel->hooks, link);
	}
	return true;
}

/* A kernel that is built without memory cgroups or compaction lacks their tracepoints. */
static bool attach_memory_hooks(struct kernel *kernel, struct error *err)
{
	/* Each end comes before its begin, so that no work is seen to begin and not to end. */
	static const char *const hooks[][2] = {
		{ "why_memory_found", "mm_vmscan_memcg_reclaim_end" },
		{ "why_cgroup_reclaim", "mm_vmscan_memcg_reclaim_begin" },
		{ "why_memory_found", "mm_vmscan_direct_reclaim_end" },
		{ "why_reclaim", "mm_vmscan_direct_reclaim_begin" },
		{ "why_memory_found", "mm_compaction_end" },
		{ "why_compaction", "mm_compaction_begin" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
		struct bpf_link *link = bpf_program__attach_raw_tracepoint(
			kernel_program(kernel, hooks[i][0]), hooks[i][1]);

		if (link)
			g_ptr_array_add(kernel->hooks, link);
		else if (errno != ENOENT)
			return fail(err, "cannot attach to %s: %s; --no-why does without",
				    hooks[i][1], g_strerror(errno));
	}
	return true;
}

static void detach_hook(gpointer link)
{
	bpf_link__destroy(link);
}

static size_t slots_size(const struct kernel *kernel)
{
	return kernel->max_targets * sizeof(struct target_slot);
}

/*
 * When user space changes a map of maps, the kernel returns only after a grace period, so that no
 * program still sees the old value. Unlike membarrier(), that works with nohz_full and on one CPU.
 */
static bool make_grace_maps(struct kernel *kernel)
{
	LIBBPF_OPTS(bpf_map_create_opts, options);
	const uint32_t word = sizeof(uint32_t);

	kernel->grace_inner =
		bpf_map_create(BPF_MAP_TYPE_ARRAY, "grace_inner", word, word, 1, NULL);
	if (kernel->grace_inner < 0)
		return false;
	options.inner_map_fd = (uint32_t)kernel->grace_inner;
	kernel->grace_outer =
		bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "grace_outer", word, word, 1, &options);
	return kernel->grace_outer >= 0;
}

int kernel_wait_for_programs(const struct kernel *kernel)
{
	const uint32_t zero = 0;

	return -bpf_map_update_elem(kernel->grace_outer, &zero, &kernel->grace_inner, BPF_ANY);
}

static bool load(struct kernel *kernel, const struct kernel_config *config, struct error *err)
{
	struct object *object = &kernel->object;

	if (!object_load(object, config, err))
		return false;
	if (!make_grace_maps(kernel) ||
	    (!object->has_cookies && !(kernel->cookies = cookies_new(object->libbpf))))
		return refusal_explain(errno, config->why, err);
	if (!object->multi && !uprobe_perf_works(err))
		return false;

	void *slots = mmap(NULL, slots_size(kernel), PROT_READ | PROT_WRITE, MAP_SHARED,
			   kernel_map_fd(kernel, "targets"), 0);

	if (slots == MAP_FAILED)
		return refusal_explain(errno, config->why, err);
	kernel->slots = slots;
	return true;
}

static struct kernel *kernel_new(const struct kernel_config *config)
{
	struct kernel *kernel = g_new0(struct kernel, 1);

	kernel->max_targets = config->max_targets;
	kernel->grace_inner = kernel->grace_outer = -1;
	kernel->hooks = g_ptr_array_new_with_free_func(detach_hook);
	/* So that ids differ between runs too, whose logs may be read together. */
	kernel->generation = g_random_int();
	return kernel;
}

struct kernel *kernel_load(const struct kernel_config *config, struct error *err)
{
	struct kernel *kernel = kernel_new(config);

	if (load(kernel, config, err) && attach_hooks(kernel, err) &&
	    (!kernel->object.why ||
	     (attach_memory_hooks(kernel, err) &&
	      fault_hooks_attach(kernel_program(kernel, "why_fault_event"), kernel->hooks, err))))
		return kernel;
	kernel_unload(kernel);
	return NULL;
}

bool kernel_can_load(const struct kernel_config *config, struct object_limits *limits,
		     struct error *err)
{
	struct kernel *kernel = kernel_new(config);
	bool loaded = load(kernel, config, err);

	*limits = kernel->object.limits;
	kernel_unload(kernel);
	return loaded;
}

void kernel_detach_hooks(struct kernel *kernel)
{
	g_ptr_array_set_size(kernel->hooks, 0);
}

void kernel_unload(struct kernel *kernel)
{
	file_close(&kernel->grace_outer);
	file_close(&kernel->grace_inner);
	g_ptr_array_unref(kernel->hooks);
	if (kernel->slots)
		munmap(kernel->slots, slots_size(kernel));
	g_clear_pointer(&kernel->cookies, cookies_free);
	bpf_object__close(kernel->object.libbpf);
	g_free(kernel);
}

bool kernel_uses_multi(const struct kernel *kernel)
{
	return kernel->object.multi;
}

const struct object *kernel_object(const struct kernel *kernel)
{
	return &kernel->object;
}

const struct cookies *kernel_cookies(const struct kernel *kernel)
{
	return kernel->cookies;
}

struct bpf_program *kernel_program(const struct kernel *kernel, const char *name)
{
	return bpf_object__find_program_by_name(kernel->object.libbpf, name);
}

int kernel_map_fd(const struct kernel *kernel, const char *name)
{
	return bpf_object__find_map_fd_by_name(kernel->object.libbpf, name);
}

const struct target_slot *kernel_slot_of(const struct kernel *kernel, uint32_t id)
{
	const struct target_slot *slot = &kernel->slots[TARGET_SLOT(id)];

	return id && slot->id == id ? slot : NULL;
}

struct target_slot *kernel_take_slot(struct kernel *kernel)
{
	HOLD(&kernel->slots_lock);
	const uint32_t generations = (INT32_MAX >> TARGET_SLOT_BITS) - 1;

	for (uint32_t index = 0; index < kernel->max_targets; index++) {
		struct target_slot *slot = &kernel->slots[index];

		if (slot->id)
			continue;
		kernel->generation = kernel->generation % generations + 1;
		*slot = kernel->object.quotas;
		slot->id = kernel->generation << TARGET_SLOT_BITS | index;
		return slot;
	}
	return NULL;
}

/* By batches, which walk the buckets, and so cope with entries that come and go meanwhile. */
static void each_entry(const struct bpf_map *map, uint32_t target, entry_fn visit, void *context)
{
	size_t key_size = bpf_map__key_size(map), value_size = bpf_map__value_size(map);
	g_autofree char *keys = g_malloc(key_size * BATCH_ENTRIES);
	g_autofree char *values = g_malloc(value_size * BATCH_ENTRIES);
	uint64_t position = 0;
	int result = 0;

	for (uint64_t *from = NULL; result == 0; from = &position) {
		uint32_t count = BATCH_ENTRIES;

		result = bpf_map_lookup_batch(bpf_map__fd(map), from, &position, keys, values,
					      &count, NULL);
		for (size_t i = 0; (result == 0 || result == -ENOENT) && i < count; i++)
			if (target == EVERY_TARGET ||
			    !memcmp(keys + i * key_size, &target, sizeof(target)))
				visit(keys + i * key_size, values + i * value_size, context);
	}
}

struct copying {
	const struct bpf_map *map;
	GByteArray *bytes;
};

static void copy_entry(const void *key, const void *value, void *context)
{
	const struct copying *job = context;

	g_byte_array_append(job->bytes, key, bpf_map__key_size(job->map));
	g_byte_array_set_size(job->bytes, PADDED(job->bytes->len));
	g_byte_array_append(job->bytes, value, bpf_map__value_size(job->map));
	g_byte_array_set_size(job->bytes, PADDED(job->bytes->len));
}

static void each_copied_entry(GHashTable *copies, struct bpf_map *map, uint32_t target,
			      entry_fn visit, void *context)
{
	size_t key_size = PADDED(bpf_map__key_size(map));
	size_t entry_size = key_size + PADDED(bpf_map__value_size(map));
	GByteArray *bytes = g_hash_table_lookup(copies, map);

	if (!bytes) {
		bytes = g_byte_array_new();
		each_entry(map, EVERY_TARGET, copy_entry, &(struct copying){ map, bytes });
		g_hash_table_insert(copies, map, bytes);
	}
	for (size_t at = 0; at < bytes->len; at += entry_size)
		if (!memcmp(bytes->data + at, &target, sizeof(target)))
			visit(bytes->data + at, bytes->data + at + key_size, context);
}

void kernel_read_maps_once(struct kernel *kernel, bool on)
{
	g_clear_pointer(&kernel->copies, g_hash_table_unref);
	if (on)
		kernel->copies =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref);
}

void kernel_each_entry(const struct kernel *kernel, const char *map, uint32_t target,
		       entry_fn visit, void *context)
{
	if (kernel->copies)
		each_copied_entry(kernel->copies, kernel_map(kernel, map), target, visit, context);
	else
		each_entry(kernel_map(kernel, map), target, visit, context);
}

static void delete_entry(const void *key, const void *value G_GNUC_UNUSED, void *map)
{
	bpf_map_delete_elem(bpf_map__fd(map), key);
}

void kernel_release_slot(struct kernel *kernel, struct target_slot *slot)
{
	struct bpf_map *map;

	bpf_object__for_each_map (map, kernel->object.libbpf)
		if (map_is_keyed_by_target(kernel->object.libbpf, map))
			each_entry(map, slot->id, delete_entry, map);

	HOLD(&kernel->slots_lock);

	memset(slot, 0, sizeof(*slot));
}
