/* `gctrace report FILE...`: the summary of saved JSON lines, and a page or a trace of them. */
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/print.h"
#include "output/json.h"
#include "report/output_files.h"
#include "report/page.h"
#include "report/report.h"
#include "report/trace_events.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
	char *html, *trace, **files;
	gboolean json, phases, rebuild;
} given;

static const GOptionEntry entries[] = {
	{ "html", 0, 0, G_OPTION_ARG_FILENAME, &given.html, "Write one self-contained page",
	  "OUT" },
	{ "trace", 0, 0, G_OPTION_ARG_FILENAME, &given.trace,
	  "Write Trace Event JSON, for Perfetto", "OUT" },
	{ "rebuild", 0, 0, G_OPTION_ARG_NONE, &given.rebuild,
	  "Count only the events in these files, even if they have a summary", NULL },
	{ "phases", 0, 0, G_OPTION_ARG_NONE, &given.phases,
	  "List every phase, not only the longest", NULL },
	JSON_OPTION(&given.json),
	{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.files, NULL, NULL },
	G_OPTION_ENTRY_NULL,
};

static const struct usage usage = {
	.arguments = "FILE...",
	.summary =
		"Prints the summary of logs that were saved with --json, plain or gzipped. With no\n"
		"FILE, or with -, it reads standard input. It needs no root.",
	.examples = "Examples:\n"
		    "  gctrace report gc.jsonl\n"
		    "  gctrace report gc.jsonl.0* --html gc.html     a rotated set, in any order\n"
		    "  gctrace report gc.jsonl --trace gc.trace.json\n",
	.entries = { entries },
};

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
}

/* Ctrl-C also reaches a gctrace that feeds the pipe, and its summary is still to come. */
static void outlast_one_interrupt(void)
{
	struct sigaction action = { .sa_handler = on_interrupt,
				    .sa_flags = SA_RESTART | SA_RESETHAND };

	sigaction(SIGINT, &action, NULL);
}

static bool read_log(struct ledger *ledger, const char *path, GPtrArray *warnings,
		     struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	struct log_reader reader = ledger_reader(ledger, is_stdin ? "stdin" : path);
	int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0) {
		int failure = errno;
		g_autofree char *first = g_strconcat(path, ".001", NULL);

		if (failure == ENOENT && access(first, F_OK) == 0)
			return fail(err, "%s: no such file; for the rotated set, give %s.*", path,
				    path);
		return fail(err, "%s: %s", reader.name, g_strerror(failure));
	}
	if (is_stdin && fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode))
		outlast_one_interrupt();
	if (!log_read_fd(&reader, fd, err))
		return false;
	if (reader.cut)
		g_ptr_array_add(warnings, g_strdup_printf("%s:%" PRIu64
							  ": the last line is cut, and left out",
							  reader.name, reader.line));
	else if (!reader.records)
		g_ptr_array_add(warnings, g_strdup_printf("%s holds no records", reader.name));
	if (reader.cut || !reader.records)
		say("warning: %s", (const char *)warnings->pdata[warnings->len - 1]);
	return true;
}

static int print_accounts(const GPtrArray *accounts)
{
	struct format format = { .colour = stream_wants_colour(STDOUT_FILENO),
				 .phases = given.phases,
				 .pids = accounts->len > 1 };
	g_autoptr(GString) out = g_string_new(NULL);
	bool ok = true;

	for (guint i = 0; ok && i < accounts->len; i++) {
		const struct account *account = accounts->pdata[i];

		g_string_assign(out, i && !given.json ? "\n" : "");
		if (!given.json)
			account_text(account, &format, out);
		for (guint n = 0; given.json && n < account->notes->len; n++)
			say("pid %" PRIu64 ": %s", account->pid, (char *)account->notes->pdata[n]);
		if (given.json && account->attach)
			json_line(account->attach, out);
		if (given.json && account->summary)
			json_line(account->summary, out);
		ok = fputs(out->str, stdout) >= 0;
	}
	return output_status(ok && fflush(stdout) == 0 ? 0 : errno);
}

/* The trace waits here, so that a bad log leaves the output as it was. */
static FILE *open_spool(struct error *err)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("gctrace-XXXXXX", &path, &error);

	if (fd < 0) {
		fail(err, "%s; set TMPDIR to a folder with room for the trace", error->message);
		return NULL;
	}
	unlink(path);
	return fdopen(fd, "w+");
}

static bool write_page(const GPtrArray *accounts, const GPtrArray *warnings, struct error *err)
{
	g_autoptr(GString) page = g_string_new(NULL);

	page_html(accounts, warnings, page);

	FILE *content = fmemopen(page->str, page->len, "r");
	bool ok = report_deliver(content, given.html, err);

	fclose(content);
	return ok;
}

/* Returns the accounts, which the ledger owns. */
static const GPtrArray *report(struct ledger *ledger, char *const *inputs, FILE *spool,
			       struct error *err)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);

	if (spool)
		ledger_add_output(ledger, trace_events_new(spool));
	for (char *const *input = inputs; *input; input++)
		if (!read_log(ledger, *input, warnings, err))
			return NULL;

	const GPtrArray *accounts = ledger_close(ledger);
	bool ok =
		(accounts->len ||
		 fail(err, "there is no trace to report; save one with `gctrace -p PID --json`")) &&
		(!given.html || write_page(accounts, warnings, err)) &&
		(!spool || report_deliver(spool, given.trace, err));

	return ok ? accounts : NULL;
}

static bool check_outputs(char *const *inputs)
{
	const char *outputs[] = { given.html, given.trace, "-" };
	struct error err;

	if (given.html && given.trace && report_same_output(given.html, given.trace))
		return usage_error("--html and --trace name the same file");
	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
		if (outputs[i] && !report_check_output(outputs[i], inputs, &err))
			return usage_error("%s", err.text);
	return true;
}

int report_command(int argc, char **argv)
{
	static char *const standard_input[] = { "-", NULL };

	if (!parse_options(&usage, &argc, &argv) ||
	    !(given.files || !isatty(STDIN_FILENO) || usage_error("say which log: FILE...")))
		return EXIT_USAGE;

	char *const *inputs = given.files ? given.files : standard_input;

	if (!check_outputs(inputs))
		return EXIT_USAGE;
	signal(SIGPIPE, SIG_IGN);

	struct error err;
	FILE *spool = given.trace ? open_spool(&err) : NULL;
	struct ledger *ledger =
		ledger_new(&(struct ledger_options){ given.html != NULL, given.rebuild });
	const GPtrArray *accounts =
		!given.trace || spool ? report(ledger, inputs, spool, &err) : NULL;
	int status = accounts ? EXIT_SUCCESS : EXIT_FAILURE;

	if (!accounts)
		say("%s", err.text);
	else if (!report_is_stdout(given.html) && !report_is_stdout(given.trace))
		status = print_accounts(accounts);
	ledger_free(ledger);
	if (spool)
		fclose(spool);
	return status;
}
