/* `gctrace roots -p PID`: a JVM's GC roots by kind, counted by the JVMTI agent. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/values.h"
#include "runtime/hotspot/agent_load.h"
#include "session/find.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HARM                                                                                       \
	"loads an agent that never unloads, and stops the JVM, "                                   \
	"for half a second or more on a large heap before JDK 21"

static const struct options *given;

static const struct usage usage = {
	.command = ON_ROOTS,
	.arguments = "-p PID",
	.summary = "Counts a JVM's GC roots by kind, and the first 100,000 references from them.\n"
		   "It stops the JVM meanwhile, and loads an agent that never unloads.",
	.examples = "Examples:\n"
		    "  sudo gctrace roots -p 4242\n"
		    "  sudo gctrace roots -p 4242 --yes --json\n",
};

static bool user_agrees(pid_t pid, struct error *err)
{
	char answer[64];

	say("pid %d: counting roots " HARM, pid);
	fputs("Go on? [y/N] ", stderr);
	if (!fgets(answer, sizeof(answer), stdin)) {
		fputc('\n', stderr);
		*answer = '\0';
	}
	g_strstrip(answer);
	return !g_ascii_strcasecmp(answer, "y") || !g_ascii_strcasecmp(answer, "yes") ||
	       fail(err, "left alone");
}

static struct record *count_roots(pid_t pid, struct error *err)
{
	g_autoptr(GPtrArray) found = find_ready(pid, err);
	const struct instance *host = found ? agent_host(found, err) : NULL;

	if (!host || !(given->yes || (agent_can_load(host, err) && user_agrees(pid, err))))
		return NULL;
	return agent_count_roots(host, err);
}

static bool parse(int argc, char **argv, GArray *pids)
{
	given = parse_options(&usage, argc, argv);
	if (!given || !parse_pids(given->pid, pids))
		return false;
	if (!pids->len)
		return usage_error("say which JVM: -p PID");
	return given->yes || (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) ||
	       usage_error("counting roots " HARM "; with no terminal to ask on, add --yes");
}

int roots_command(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GPtrArray) records = records_new();
	struct error err;

	if (!parse(argc, argv, pids))
		return EXIT_USAGE;
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct record *record = count_roots(pid, &err);

		if (record)
			g_ptr_array_add(records, record);
		else
			say("pid %d: %s", pid, err.text);
	}

	int status = print_records(given->output_format, NULL, records);

	return records->len < pids->len ? EXIT_FAILURE : status;
}
