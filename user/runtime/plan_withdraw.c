#include "runtime/plan_withdraw.h"

/* In every runtime that has both. */
static const struct {
	const char *feature;
	const char *needs;
} dependencies[] = {
	{ "phases", "collections" },	 { "young_phases", "collections" },
	{ "evacuation", "collections" }, { "allocation", "collections" },
	{ "promotion", "collections" },	 { "trigger", "collections" },
	{ "last_thread", "why" },
};

static bool goes_with(const char *feature, const char *withdrawn)
{
	if (!withdrawn || !strcmp(feature, withdrawn))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(dependencies); i++)
		if (!strcmp(dependencies[i].feature, feature) &&
		    !strcmp(dependencies[i].needs, withdrawn))
			return true;
	return false;
}

/* A feature has a set for each file that holds some of its probes. */
static void list_once(struct plan *plan, const char *feature, const char *reason)
{
	for (guint i = 0; i < plan->unavailable->len; i++)
		if (!strcmp(g_array_index(plan->unavailable, struct unavailable, i).feature,
			    feature))
			return;
	plan_unavailable(plan, feature, "%s", reason);
}

void plan_withdraw(struct plan *plan, const char *feature, const char *reason)
{
	for (guint i = 0; i < plan->sets->len;) {
		const struct probe_set *set = plan->sets->pdata[i];

		if (goes_with(set->feature, feature)) {
			list_once(plan, set->feature, reason);
			g_ptr_array_remove_index(plan->sets, i);
		} else {
			i++;
		}
	}
	for (guint i = 0; i < plan->sources->len;) {
		const char *provided = g_array_index(plan->sources, struct source, i).feature;

		if (goes_with(provided, feature)) {
			list_once(plan, provided, reason);
			g_array_remove_index(plan->sources, i);
		} else {
			i++;
		}
	}
}
