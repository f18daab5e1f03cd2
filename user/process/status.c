#include "process/status.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* The number in a column of the line "KEY:\t...", or in its last column if there are fewer. */
static bool number_in(char **lines, const char *key, guint column, guint base, uint64_t *out)
{
	for (char **line = lines; *line; line++) {
		if (!g_str_has_prefix(*line, key))
			continue;

		g_auto(GStrv) words = g_strsplit(*line, "\t", -1);

		return g_ascii_string_to_unsigned(words[MIN(column, g_strv_length(words) - 1)],
						  base, 0, UINT64_MAX, out, NULL);
	}
	return false;
}

bool process_status(const struct process *process, struct process_status *out, struct error *err)
{
	g_autofree char *text = process_read_file(process, "status", NULL);

	if (!text || process_exited(process))
		return fail(err, "the process has exited");

	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	uint64_t uid, gid, own_pid;

	if (!number_in(lines, "Uid:", 2, 10, &uid) || !number_in(lines, "Gid:", 2, 10, &gid) ||
	    !number_in(lines, "SigCgt:", 1, 16, &out->caught_signals))
		return fail(err, "cannot parse its status file in /proc");
	out->uid = (uid_t)uid;
	out->gid = (gid_t)gid;
	out->own_pid = number_in(lines, "NStgid:", G_MAXUINT, 10, &own_pid) ? (pid_t)own_pid
									    : process_pid(process);
	out->stopped = strstr(text, "\nState:\tT") || strstr(text, "\nState:\tt");
	return true;
}

int process_locate(const struct process *process, const char *path, int flags)
{
	scoped_fd root = process_open_root(process);

	return root >= 0 ? file_locate_in_root(root, path, flags) : -1;
}
