#include "runtime/plan_why.h"

#include "arch/fault_event.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <malloc.h>
#include <string.h>

/* bpf/sched/task.h does without each of these. */
static struct need {
	const char *feature;
	const char *type;
	const char *member;
	const char *option;
	bool missing;
} needs[] = {
	{ "why.throttled", "task_group", "cfs_bandwidth", "CONFIG_CFS_BANDWIDTH", false },
	{ "why.stolen", "rq", "prev_steal_time_rq", "CONFIG_PARAVIRT_TIME_ACCOUNTING", false },
	{ "why.stolen", "sched_entity", "cfs_rq", "CONFIG_FAIR_GROUP_SCHED", false },
};

static bool has_member(const struct btf *btf, const struct need *need)
{
	int32_t id = btf__find_by_name_kind(btf, need->type, BTF_KIND_STRUCT);
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, (uint32_t)id) : NULL;

	for (uint16_t i = 0; type && i < btf_vlen(type); i++)
		if (!strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), need->member))
			return true;
	return false;
}

/* A kernel with no BTF at all is refused when the programs are loaded. */
static void look_at_kernel(void)
{
	static bool looked;

	if (looked)
		return;
	looked = true;
	/* The kernel's types are large, and planning has just freed the symbol tables. */
	malloc_trim(0);

	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct btf *btf = btf__load_vmlinux_btf();

	libbpf_set_print(print);
	for (size_t i = 0; btf && i < G_N_ELEMENTS(needs); i++)
		needs[i].missing = !has_member(btf, &needs[i]);
	btf__free(btf);
}

/* The last thread is the one that ends the time to safepoint, so it takes the same probes. */
static void plan_last_thread(struct plan *plan)
{
	for (guint i = 0; i < plan->sources->len; i++)
		if (!strcmp(g_array_index(plan->sources, struct source, i).feature, "ttsp"))
			plan_provides(plan, "last_thread", "scheduler");
	for (guint i = 0; i < plan->unavailable->len; i++) {
		struct unavailable missing =
			g_array_index(plan->unavailable, struct unavailable, i);

		if (!strcmp(missing.feature, "ttsp"))
			plan_unavailable(plan, "last_thread", "%s", missing.reason);
	}
}

void plan_why(struct plan *plan)
{
	look_at_kernel();
	plan_provides(plan, "why", "scheduler");
	plan_last_thread(plan);
	if (fault_event_refusal())
		plan_unavailable(
			plan, "why.fault_file",
			"every fault counts as anonymous: on this CPU its file takes a perf "
			"event, which was refused (%s); grant CAP_SYS_ADMIN, or set "
			"kernel.perf_event_paranoid to 2",
			g_strerror(fault_event_refusal()));
	for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
		if (needs[i].missing)
			plan_unavailable(plan, needs[i].feature,
					 "this kernel has no %s.%s, which comes with %s",
					 needs[i].type, needs[i].member, needs[i].option);
}
