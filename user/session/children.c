#include "session/children.h"

#include "base/job.h"
#include "process/scan.h"
#include "runtime/runtime.h"

#include <unistd.h>

#define MAX_NAMED 3
#define LOOK_EVERY_US 1000

static bool is_among(const GArray *pids, pid_t pid)
{
	for (guint i = 0; i < pids->len; i++)
		if (g_array_index(pids, pid_t, i) == pid)
			return true;
	return false;
}

/* Its command, g_malloc()ed, or NULL if it has no runtime. */
static char *traceable_command(pid_t pid)
{
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autoptr(GPtrArray) found = instances_new();

	if (!process)
		return NULL;
	if (instances_find(process, found, NULL) == RUNTIME_STARTING)
		return process_command(process);
	return found->len ? g_strdup(((const struct instance *)found->pdata[0])->command) : NULL;
}

static void mention_those_of(pid_t parent, const GArray *traced)
{
	g_autoptr(GArray) descendants = scan_descendants(parent);
	g_autoptr(GString) names = g_string_new(NULL);
	unsigned int count = 0;

	for (guint i = 0; i < descendants->len && count <= MAX_NAMED; i++) {
		pid_t pid = g_array_index(descendants, pid_t, i);
		g_autofree char *command =
			pid == getpid() || is_among(traced, pid) ? NULL : traceable_command(pid);

		if (command && ++count > MAX_NAMED)
			g_string_append(names, " and more");
		else if (command)
			g_string_append_printf(names, "%s%d (%s)", count > 1 ? ", " : "", pid,
					       command);
	}
	if (count)
		say("pid %d has traceable children, which -p alone leaves out: %s; add --children",
		    parent, names->str);
}

static void mention_all(void *data)
{
	const GArray *pids = data;

	for (guint i = 0; i < pids->len; i++)
		mention_those_of(g_array_index(pids, pid_t, i), pids);
}

void children_mention(const GArray *pids, gint64 patience_us)
{
	gint64 deadline_us = g_get_monotonic_time() + patience_us;
	struct job *job = job_start(mention_all, g_array_copy((GArray *)pids),
				    (GDestroyNotify)g_array_unref, NULL);

	while (!job_is_done(job) && g_get_monotonic_time() < deadline_us)
		g_usleep(LOOK_EVERY_US);
	job_release(job);
}
