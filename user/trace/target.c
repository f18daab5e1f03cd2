#include "trace/target.h"

#include "base/clock.h"
#include "base/job.h"
#include "base/printable.h"
#include "runtime/plan_withdraw.h"
#include "trace/breakpoints.h"
#include "trace/links.h"
#include "trace/scheduler.h"
#include "trace/tasks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <gctrace/translate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Far more than the kernel maps can label; only a target that sends junk gets there. */
#define MAX_CACHED_NAMES 16384

#define EXITED "the process exited during the attach"
#define EXECED "the process called exec during the attach; try again"

uint64_t kernel_clock_ns(void)
{
	static bool looked;
	static int64_t own_offset_ns;

	if (!looked) {
		g_autoptr(process_t) self = process_open(getpid(), NULL);

		own_offset_ns = self ? process_clock_offset_ns(self) : 0;
		looked = true;
	}
	return monotonic_ns() - (uint64_t)own_offset_ns;
}

/* It follows a step of the wall clock, but not the noise of reading two clocks in turn. */
static uint64_t wall_clock_lead_ns(void)
{
	static uint64_t lead_ns;
	uint64_t before_ns = kernel_clock_ns(), wall_ns = wall_clock_ns();
	uint64_t after_ns = kernel_clock_ns();

	if (before_ns + lead_ns > wall_ns + NS_PER_MS || after_ns + lead_ns + NS_PER_MS < wall_ns)
		lead_ns = wall_ns - after_ns;
	return lead_ns;
}

uint64_t wall_time_of(uint64_t kernel_ns)
{
	return kernel_ns + wall_clock_lead_ns();
}

void target_stamp(const struct target *target, struct record *record, uint64_t kernel_ns)
{
	record->target = known(target->slot->id);
	record->pid = known((uint64_t)process_pid(target->instance->process));
	record->time_ns = known(wall_time_of(kernel_ns));
}

/* Through BPF, since /proc's files that tell of an exec wait for the process's locks. */
static bool read_exec_id(const struct target *target, __u64 *id)
{
	return tasks_visit(target->kernel, "read_exec_id", FIRST_THREAD, target->instance->process,
			   id, sizeof(*id)) == sizeof(*id);
}

bool target_has_execed(const struct target *target)
{
	__u64 id;

	/* If it is still there, the pid was its own. */
	return read_exec_id(target, &id) && id != target->slot->exec_id &&
	       !process_exited(target->instance->process);
}

/* Ties the slot to the program that was recognised, and not to one that the process execs. */
static bool bind_to_program(struct target *target, struct error *err)
{
	bool known = read_exec_id(target, &target->slot->exec_id);
	int cause = errno;

	if (process_exited(target->instance->process))
		return fail(err, EXITED);
	if (!known)
		return fail(err, "cannot inspect the process through BPF: %s", g_strerror(cause));
	return !instance_has_execed(target->instance) || fail(err, EXECED);
}

/* That is no property of the target, and may be different at the next try. */
static bool is_out_of_descriptors(void)
{
	return errno == EMFILE || errno == ENFILE;
}

/* Like links_attach(), but its breakpoints must be there. `unchecked` is set if that is unknown. */
static struct links *attach_set(const struct target *target, const struct probe_set *set,
				struct error *unchecked, struct error *err)
{
	const struct process *process = target->instance->process;
	struct links *links =
		links_attach(target->kernel, set, process_pid(process), target->slot->id, err);

	if (!links)
		return NULL;

	enum breakpoints found = breakpoints_check(process, set, err);
	int cause = errno;

	if (found == BREAKPOINTS_PRESENT)
		return links;
	/* A security module may keep even root from reading memory. Most runtimes do without. */
	if (found == BREAKPOINTS_UNREADABLE && !is_out_of_descriptors()) {
		*unchecked = *err;
		return links;
	}
	links_close(links);
	errno = cause;
	return NULL;
}

/* The first of the plan's sets that is not among the keys of `attached`, or NULL. */
static struct probe_set *next_set(const struct plan *plan, GHashTable *attached)
{
	for (guint i = 0; i < plan->sets->len; i++)
		if (!g_hash_table_contains(attached, plan->sets->pdata[i]))
			return plan->sets->pdata[i];
	return NULL;
}

/* Adds the links of each set to `attached`. Some sets may be withdrawn after that. */
static bool attach_each_set(const struct target *target, GHashTable *attached, struct error *err)
{
	struct plan *plan = target->instance->plan;
	struct error why, unchecked = { "" };

	for (struct probe_set *set; (set = next_set(plan, attached));) {
		struct links *links = attach_set(target, set, &unchecked, &why);
		bool fatal = set->need == PROBES_REQUIRED || is_out_of_descriptors();

		if (links)
			g_hash_table_insert(attached, set, links);
		/* If it is still there, the pid was its own throughout. */
		if (process_exited(target->instance->process))
			return fail(err, EXITED);
		if (links)
			continue;
		if (instance_has_execed(target->instance))
			return fail(err, EXECED);
		if (fatal)
			return fail(err, "%s", why.text);
		plan_withdraw(plan, set->feature, why.text);
	}
	if (*unchecked.text)
		plan_unavailable(plan, "probe_check", "%s", unchecked.text);
	return true;
}

static bool attach_sets(struct target *target, struct error *err)
{
	const GPtrArray *sets = target->instance->plan->sets;
	g_autoptr(GHashTable) attached =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)links_close);

	if (!attach_each_set(target, attached, err))
		return false;
	for (guint i = 0; i < sets->len; i++) {
		const struct probe_set *set = sets->pdata[i];

		g_ptr_array_add(set->need == PROBES_REQUIRED ? target->required_links
							     : target->optional_links,
				g_hash_table_lookup(attached, set));
		g_hash_table_steal(attached, set);
	}
	return true;
}

struct target *target_attach(struct kernel *kernel, struct instance *instance, GSource *alarm,
			     struct error *err)
{
	struct target_slot *slot = kernel_take_slot(kernel);

	if (!slot) {
		fail(err, "the limit on targets traced at once is reached");
		instance_unref(instance);
		return NULL;
	}

	struct target *target = g_new0(struct target, 1);

	target->kernel = kernel;
	target->instance = instance;
	target->slot = slot;
	target->required_links = g_ptr_array_new_with_free_func((GDestroyNotify)links_close);
	target->optional_links = g_ptr_array_new_with_free_func((GDestroyNotify)links_close);
	target->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	target->sampling = sampling_new();
	target->lookups = lookups_new(instance, target->sampling, alarm);
	memcpy(slot->adapter, instance->plan->adapter_state, sizeof(slot->adapter));
	if (!bind_to_program(target, err) || !attach_sets(target, err)) {
		target_free(target, true);
		return NULL;
	}
	return target;
}

bool target_start(struct target *target, const struct trace_options *options,
		  const struct target *sibling, struct error *err)
{
	struct target_slot *slot = target->slot;

	slot->send_events = !options->summary_only;
	slot->slower_than_ns = options->slower_than_ns;
	if (kernel_object(target->kernel)->why &&
	    !scheduler_follow(target->kernel, slot, target->instance,
			      sibling ? sibling->slot : NULL, err))
		return false;
	slot->live_since_ns = kernel_clock_ns();
	__atomic_store_n(&slot->live, true, __ATOMIC_SEQ_CST);
	return true;
}

void target_stop(struct target *target)
{
	__atomic_store_n(&target->slot->live, false, __ATOMIC_SEQ_CST);
	if (!target->stopped_at_ns)
		target->stopped_at_ns = kernel_clock_ns();
}

bool target_drop_optional_probes(struct target *target)
{
	bool had_any = target->optional_links->len > 0;

	g_ptr_array_set_size(target->optional_links, 0);
	return had_any;
}

static void release_instance(void *instance)
{
	instance_unref(instance);
}

void target_free(struct target *target, bool reuse_slot)
{
	g_ptr_array_unref(target->optional_links);
	g_ptr_array_unref(target->required_links);
	if (reuse_slot)
		kernel_release_slot(target->kernel, target->slot);
	g_hash_table_unref(target->names);
	lookups_free(target->lookups);
	sampling_free(target->sampling);
	/* Even closing one of its files can hang. */
	job_release(job_start(release_instance, target->instance, NULL, NULL));
	g_free(target);
}

static char *interned_text(const struct target *target, uint64_t name)
{
	struct name_key key = { .target = target->slot->id, .name = name };
	struct name_text text;

	if (bpf_map_lookup_elem(kernel_map_fd(target->kernel, "names"), &key, &text) != 0)
		return NULL;
	return valid_text((const char *)&text, sizeof(text));
}

static char *translated(translate_fn translate, uint64_t value)
{
	char text[GCTRANSLATE_MAX];

	translate(text, sizeof(text), value);
	return g_strdup(text);
}

/* "use success", or the result alone for code with no profiling role. */
static char *jit_text(uint32_t role, uint32_t result)
{
	g_autofree char *role_text = translated(gctranslate_jit_role, role);
	g_autofree char *result_text = translated(gctranslate_jit_result, result);

	return role ? g_strconcat(role_text, " ", result_text, NULL) : g_strdup(result_text);
}

static char *resolve(const struct target *target, uint64_t name)
{
	uint64_t value = NAME_VALUE(name);

	switch (name >> NAME_VALUE_BITS) {
	case NAME_INTERNED:
		return interned_text(target, name);
	case NAME_KIND:
		return value ? translated(gctranslate_collection_kind, value) : NULL;
	case NAME_STATUS:
		return translated(gctranslate_concurrent_status, value);
	case NAME_JIT:
		return jit_text((uint32_t)(value >> 32), (uint32_t)value);
	default:
		return NULL;
	}
}

const char *target_name(struct target *target, uint64_t name)
{
	gpointer key = GSIZE_TO_POINTER(name), text = NULL;

	if (name >> NAME_VALUE_BITS == NAME_RUNTIME)
		return name ? lookups_name(target->lookups, name) : NULL;
	if (!g_hash_table_lookup_extended(target->names, key, NULL, &text) &&
	    g_hash_table_size(target->names) < MAX_CACHED_NAMES) {
		text = resolve(target, name);
		g_hash_table_insert(target->names, key, text);
	}
	return text;
}
