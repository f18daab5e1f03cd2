/* `gctrace list`: the processes that hold a runtime which gctrace knows. */
#include "base/privileges.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "runtime/runtime.h"

#define TO_SEE_ALL                                                                                 \
	(CAPABILITY(SYS_PTRACE) | CAPABILITY(DAC_READ_SEARCH) | CAPABILITY(CHECKPOINT_RESTORE))

static const struct options *given;

static const struct usage usage = {
	.command = ON_LIST,
	.summary = "Shows the processes that can be traced. It attaches nothing.",
	.examples = "Example:\n  sudo gctrace list\n",
};

static void describe_process(pid_t pid, GPtrArray *records)
{
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autoptr(GPtrArray) found = instances_new();

	if (process)
		instances_find(process, found, NULL);
	for (guint i = 0; i < found->len; i++)
		g_ptr_array_add(records, instance_describe(found->pdata[i], RECORD_PROCESS));
}

int list_command(int argc, char **argv)
{
	given = parse_options(&usage, argc, argv);
	if (!given)
		return EXIT_USAGE;

	g_autoptr(GPtrArray) records = records_new();
	g_autoptr(GArray) pids = process_list();
	g_autoptr(GString) heads = g_string_new(NULL);
	const struct style style = stdout_style();

	for (guint i = 0; i < pids->len; i++)
		describe_process(g_array_index(pids, pid_t, i), records);
	if (privileges_lacking(TO_SEE_ALL)) {
		struct error limit;

		privileges_fail(&limit, "see into every process", TO_SEE_ALL);
		say("%s", limit.text);
	}
	if (given->output_format->list_heads)
		given->output_format->list_heads(&style, heads);
	return print_records(given->output_format, heads->str, records);
}
