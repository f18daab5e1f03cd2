#include "trace/fault_hooks.h"

#include "arch/fault_event.h"
#include "base/file.h"

#include <errno.h>

bool fault_hooks_attach(const struct bpf_program *program, GPtrArray *links, struct error *err)
{
	int cpus = program && !fault_event_refusal() ? libbpf_num_possible_cpus() : 0;

	for (int number = 0; number < cpus; number++) {
		scoped_fd event = fault_event_open(number);

		if (event < 0 && errno == ENODEV) /* it is offline */
			continue;

		struct bpf_link *link =
			event < 0 ? NULL : bpf_program__attach_perf_event(program, event);

		if (!link)
			return fail(err,
				    "cannot attach to the page faults of CPU %d: %s; --no-why does "
				    "without",
				    number, g_strerror(errno));
		event = -1; /* the link has it now */
		g_ptr_array_add(links, link);
	}
	return true;
}
