#include "cli/selection_options.h"

#include "cli/values.h"
#include "process/scan.h"
#include "session/children.h"
#include "trace/kernel.h"

#define RUNTIMES_IN_A_PROCESS 4

bool selection_pids_given(const struct options *given, GArray *pids)
{
	if (given->operands && !given->pid)
		return usage_error("unexpected argument \"%s\"", given->operands[0]);
	return parse_pids(given->pid, pids) && parse_pids(given->operands, pids);
}

bool selection_limits_given(const struct options *given, const GArray *pids,
			    struct tracer_config *tracer)
{
	guint64 targets = pids->len && !given->children
				  ? MIN(pids->len * RUNTIMES_IN_A_PROCESS, MAX_TARGETS)
				  : DEFAULT_MAX_TARGETS;

	if (given->children && !pids->len)
		return usage_error("--children goes with -p PID");
	tracer->max_hits_per_s = DEFAULT_MAX_HITS_PER_S;
	if (!parse_number("--max-targets", given->max_targets, 1, MAX_TARGETS, &targets) ||
	    !parse_number("--max-hit-rate", given->max_hit_rate, 0, UINT32_MAX,
			  &tracer->max_hits_per_s))
		return false;
	tracer->max_targets = (unsigned int)targets;
	return true;
}

bool selection_open(const struct options *given, const GArray *pids, struct selection *out)
{
	static GPtrArray *processes;
	static char *cgroup;
	struct error err;

	if (!scan_check_proc(&err) ||
	    (pids->len && !(processes = selection_open_processes(pids, &err))) ||
	    (given->cgroup && !(cgroup = scan_find_cgroup(given->cgroup, &err)))) {
		say("%s", err.text);
		return false;
	}
	*out = (struct selection){ processes, given->children, cgroup };
	if (processes && !given->children)
		children_mention(pids, CHILDREN_PATIENCE_US);
	return true;
}
