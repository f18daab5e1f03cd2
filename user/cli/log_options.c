#include "cli/log_options.h"

#include "cli/options.h"
#include "inject/identity.h"

#include <unistd.h>

static struct {
	char *pattern, *files, *cycles;
} given;

const GOptionEntry log_option_entries[] = {
	{ "log", 0, 0, G_OPTION_ARG_FILENAME, &given.pattern,
	  "Write to this file; %pid, %seq and %Y%m%d.%H%M%S are filled in", "FILE" },
	{ "log-files", 0, 0, G_OPTION_ARG_FILENAME, &given.files,
	  "Rotate the log through this many files", "N" },
	{ "log-cycles", 0, 0, G_OPTION_ARG_FILENAME, &given.cycles,
	  "Put this many pauses in each of them", "N" },
	G_OPTION_ENTRY_NULL,
};

bool log_settings_complete(struct log_settings *settings, const char *files, const char *cycles)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_auto(log_name_t) name = { 0 };
	struct error err;
	g_autoptr(identity_t) user = identity_for_command(&err);

	if (!user || !log_counts_parse(files, cycles, settings, &err) ||
	    !log_name_expand(settings, now, &name, &err))
		return usage_error("%s", err.text);
	settings->uid = user->from_sudo ? user->uid : geteuid();
	settings->gid = user->from_sudo ? user->gid : getegid();
	return true;
}

bool log_options_given(const struct trace_options *options, const GArray *pids,
		       struct log_settings *out)
{
	*out = (struct log_settings){
		.pattern = given.pattern,
		.pid = pids->len == 1 ? g_array_index(pids, pid_t, 0) : getpid(),
	};
	if (!given.pattern)
		return (!given.files && !given.cycles) ||
		       usage_error("--log-files and --log-cycles need --log FILE");
	if (given.files && options->summary_only)
		return usage_error("a log rotates by its pauses, and --summary leaves them out");
	return log_settings_complete(out, given.files, given.cycles);
}
