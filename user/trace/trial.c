#include "trace/trial.h"

#include "runtime/plan_withdraw.h"
#include "trace/breakpoints.h"
#include "trace/kernel.h"

static bool loads(struct plan *plan, bool why, struct object_limits *limits, struct error *err)
{
	g_autoptr(GPtrArray) instances = g_ptr_array_new();
	struct instance instance = { .plan = plan };

	g_ptr_array_add(instances, &instance);
	return kernel_can_load(
		&(struct kernel_config){ .max_targets = 1, .only_for = instances, .why = why },
		limits, err);
}

/* Tries the programs of the required sets and, unless it is NULL, those of one more. */
static bool part_loads(const struct plan *plan, const struct probe_set *optional, struct error *err)
{
	g_autoptr(GPtrArray) sets = g_ptr_array_new();

	for (guint i = 0; i < plan->sets->len; i++) {
		struct probe_set *set = plan->sets->pdata[i];

		if (set->need == PROBES_REQUIRED || set == optional)
			g_ptr_array_add(sets, set);
	}
	return loads(&(struct plan){ .sets = sets }, false, &(struct object_limits){ 0 }, err);
}

static void withdraw_refused(struct plan *plan)
{
	struct error err;

	if (!part_loads(plan, NULL, &err)) {
		plan_withdraw(plan, NULL, err.text);
		return;
	}
	for (guint i = 0; i < plan->sets->len;) {
		const struct probe_set *set = plan->sets->pdata[i];

		if (set->need == PROBES_REQUIRED || part_loads(plan, set, &err)) {
			i++;
		} else {
			plan_withdraw(plan, set->feature, err.text);
			i = 0; /* earlier sets may have gone too */
		}
	}
}

static void withdraw_unreachable(struct plan *plan, const struct process *process)
{
	g_autoptr(GPtrArray) mappings = mappings_read_all(process, NULL);
	struct error err;

	for (guint i = 0; mappings && i < plan->sets->len;) {
		const struct probe_set *set = plan->sets->pdata[i];

		if (breakpoints_can_reach(mappings, set, &err)) {
			i++;
		} else {
			plan_withdraw(plan, set->need == PROBES_REQUIRED ? NULL : set->feature,
				      err.text);
			i = 0;
		}
	}
}

void trial_run(const struct instance *instance)
{
	struct plan *plan = instance->plan;
	struct object_limits limits;
	struct error err;

	withdraw_unreachable(plan, instance->process);
	if (!loads(plan, true, &limits, &err)) {
		withdraw_refused(plan);
		if (plan->sets->len && !loads(plan, true, &limits, &err))
			plan_withdraw(plan, "why", err.text);
	}
	object_limits_apply(&limits, plan);
}
