#include "output/text/workers.h"

#include <inttypes.h>

void text_workers(const struct writer *writer, const struct group *group)
{
	uint64_t shown = 0;

	for (; shown < MIN(group->workers, WORST_WORKERS) && group->worst[shown].cost_ns; shown++) {
		const struct worker *worker = &group->worst[shown];
		g_autofree char *pid = g_strdup_printf("%" PRIu64, worker->pid);

		if (!shown)
			put_head(writer, "PID (worst first)",
				 "  PAUSES      MAX  STOPPED   TRACED    SHARE  STALLED");
		put_labelled(writer, pid, "%8" PRIu64 " %8s %8s %8s %7.1f%% %8s", worker->pauses,
			     DURATION(known(worker->longest_ns)),
			     DURATION(known(worker->stopped_ns)),
			     DURATION(known(worker->traced_ns)),
			     100.0 * (double)worker->stopped_ns / (double)MAX(worker->traced_ns, 1),
			     DURATION(worker->stalled_ns));
		end_line(writer);
	}
	if (!shown || shown == group->workers)
		return;
	put(writer, "(and %" PRIu64 " more%s)", group->workers - shown,
	    shown < WORST_WORKERS ? ", never held up" : "; --json has a summary of each");
	end_line(writer);
}
