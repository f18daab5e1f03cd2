#include "cli/trace_options.h"

#include "base/clock.h"
#include "cli/values.h"
#include "inject/identity.h"
#include "trace/kernel_btf.h"

#include <unistd.h>

bool btf_option_given(const struct options *given)
{
	struct error err;

	return !given->btf || kernel_btf_offer(given->btf, &err) || usage_error("%s", err.text);
}

bool trace_options_given(const struct options *given, struct trace_options *out)
{
	*out = (struct trace_options){
		.summary_only = given->summary,
		.pauses_only = given->pauses_only,
		.why = !given->no_why && !given->pauses_only,
		.jit = given->jit,
		.stacks = given->stacks,
		.alloc = given->alloc,
		.agent = given->agent,
	};
	if (given->pauses_only && (given->jit || given->stacks || given->alloc))
		return usage_error("--pauses-only traces nothing else, so it cannot go with %s",
				   given->jit	   ? "--jit"
				   : given->stacks ? "--stacks"
						   : "--alloc");
	return btf_option_given(given) &&
	       parse_time("--slower-than", given->slower_than, NS_PER_MS, &out->slower_than_ns);
}

bool log_settings_complete(struct log_settings *settings, const char *files, const char *cycles,
			   const char *size)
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
	return parse_size("the log's size", size, LOG_MIN_SIZE_BYTES, LOG_MAX_SIZE_BYTES,
			  &settings->size_bytes);
}

bool log_options_given(const struct options *given, const GArray *pids, struct log_settings *out)
{
	*out = (struct log_settings){
		.pattern = given->log,
		.format = given->output_format,
		.style.phases = given->phases,
		.pid = pids->len == 1 ? g_array_index(pids, pid_t, 0) : getpid(),
	};
	if (!given->log)
		return (!given->log_files && !given->log_cycles && !given->log_size) ||
		       usage_error("--log-files, --log-cycles and --log-size need --log FILE");
	if (given->log_size && !given->log_files)
		return usage_error("--log-size needs --log-files, as it is the size of each file");
	if (given->log_files && given->summary && !given->log_size)
		return usage_error("a log rotates by its pauses, and --summary leaves them out; "
				   "give --log-size");

	/* With a size alone, the count of pauses is one that no file reaches. */
	const char *cycles = given->log_size && !given->log_cycles ? G_STRINGIFY(LOG_MAX_CYCLES)
								   : given->log_cycles;

	return log_settings_complete(out, given->log_files, cycles, given->log_size);
}
