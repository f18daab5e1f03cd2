#include "process/cgroup.h"
#include "process/container.h"
#include "process/machine.h"
#include "runtime/plan_why.h"
#include "runtime/runtime.h"

GPtrArray *instances_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)instance_unref);
}

static void instance_clear(gpointer data)
{
	struct instance *instance = data;

	if (instance->state && instance->runtime->free_state)
		instance->runtime->free_state(instance->state);
	plan_free(instance->plan);
	process_unref(instance->process);
	g_free(instance->name);
	g_free(instance->version);
	g_free(instance->collector);
	g_free(instance->command);
	g_bytes_unref(instance->auxv);
}

struct instance *instance_ref(struct instance *instance)
{
	return g_atomic_rc_box_acquire(instance);
}

void instance_unref(struct instance *instance)
{
	if (instance)
		g_atomic_rc_box_release_full(instance, instance_clear);
}

/* Empty if it cannot be read. */
static GBytes *read_auxv(const struct process *process)
{
	size_t size = 0;
	char *bytes = process_read_file(process, "auxv", &size);

	return g_bytes_new_take(bytes, bytes ? size : 0);
}

bool instance_has_execed(const struct instance *instance)
{
	g_autoptr(GBytes) auxv = read_auxv(instance->process);

	return g_bytes_get_size(auxv) && !g_bytes_equal(auxv, instance->auxv);
}

static bool fail_unsupported(const char *command, struct error *err)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; runtimes[i]; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", runtimes[i]->name);
	return fail(err,
		    "no supported runtime in \"%s\" (looked for %s); `gctrace list` shows "
		    "what can be traced",
		    command ? command : "?", names->str);
}

enum presence instances_find(struct process *process, GPtrArray *found, struct error *err)
{
	g_autoptr(GBytes) auxv = read_auxv(process);
	g_autoptr(GPtrArray) mappings = mappings_read(process, err);
	g_autofree char *command = process_command(process);
	bool seen[RUNTIME_UNUSABLE + 1] = { false };

	if (!mappings)
		return RUNTIME_UNUSABLE;
	for (size_t i = 0; runtimes[i]; i++) {
		g_autoptr(instance_t) instance = g_atomic_rc_box_new0(struct instance);
		struct error why = { "" };

		instance->runtime = runtimes[i];
		instance->process = process_ref(process);
		instance->auxv = g_bytes_ref(auxv);
		instance->command = g_strdup(command);

		enum presence presence = runtimes[i]->recognise(instance, mappings, &why);

		seen[presence] = true;
		if (presence == RUNTIME_READY)
			g_ptr_array_add(found, g_steal_pointer(&instance));
		else if (presence != RUNTIME_ABSENT)
			fail(err, "%s", why.text);
	}
	if (seen[RUNTIME_STARTING])
		return RUNTIME_STARTING;
	if (seen[RUNTIME_READY])
		return RUNTIME_READY;
	if (seen[RUNTIME_UNUSABLE])
		return RUNTIME_UNUSABLE;
	fail_unsupported(command, err);
	return RUNTIME_ABSENT;
}

bool instance_plan(struct instance *instance, const struct trace_options *options,
		   struct error *err)
{
	plan_free(instance->plan);
	instance->plan = plan_new();
	instance->plan->pauses_only = options->pauses_only;
	if (!instance->runtime->plan(instance, options, instance->plan, err))
		return false;
	if (options->alloc && !instance->runtime->resolve_samples)
		plan_unavailable(instance->plan, ALLOC_FEATURE,
				 "only HotSpot's allocations are sampled");
	if (options->why)
		plan_why(instance->plan);
	return true;
}

void instance_amend(struct instance *instance, struct record *record)
{
	if (instance->runtime->amend)
		instance->runtime->amend(instance, record);
}

struct record *instance_describe(struct instance *instance, enum record_type type)
{
	struct record *record = record_new(type);
	struct description *about = &record->description;
	g_autofree char *cgroups = process_read_file(instance->process, "cgroup", NULL);

	record->pid = known((uint64_t)process_pid(instance->process));
	about->schema = known(RECORD_SCHEMA);
	about->runtime =
		instance->name ? record_text(record, instance->name) : instance->runtime->name;
	about->version = record_text(record, instance->version);
	about->collector = record_text(record, instance->collector);
	about->command = record_text(record, instance->command);
	about->experimental = instance->experimental;
	container_describe(cgroups, record);
	if (type != RECORD_PROCESS) {
		plan_describe(instance->plan, record);
		cgroup_limits(instance->process, record, &about->limits);
		machine_describe(instance->process, &about->machine);
		instance_amend(instance, record);
	}
	return record;
}
