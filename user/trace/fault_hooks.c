#include "trace/fault_hooks.h"

#include "arch/fault_event.h"

#include <errno.h>
#include <unistd.h>

/* NULL with errno set if it fails. */
static struct bpf_link *attach_on(const struct bpf_program *program, int cpu_number)
{
	int event = fault_event_open(cpu_number);

	if (event < 0)
		return NULL;

	/* The link takes the descriptor over. */
	struct bpf_link *link = bpf_program__attach_perf_event(program, event);

	if (!link)
		close(event);
	return link;
}

bool fault_hooks_attach(const struct bpf_program *program, GPtrArray *links, struct error *err)
{
	int cpus = program && !fault_event_refusal() ? libbpf_num_possible_cpus() : 0;

	for (int number = 0; number < cpus; number++) {
		struct bpf_link *link = attach_on(program, number);

		if (link)
			g_ptr_array_add(links, link);
		else if (errno != ENODEV) /* of a CPU that is offline */
			return fail(err,
				    "cannot attach to the page faults of CPU %d: %s; --no-why does "
				    "without",
				    number, g_strerror(errno));
	}
	return true;
}
