/* `gctrace report FILE...`: the summary of saved JSON lines, and a page or a trace of them. */
#include "cli/commands.h"
#include "cli/options.h"
#include "output/stream.h"
#include "output/json.h"
#include "output/text/comparison.h"
#include "report/compare.h"
#include "report/folded.h"
#include "report/output_files.h"
#include "report/page/page.h"
#include "report/report.h"
#include "report/trace_events.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct options *given;

static const struct usage usage = {
	.command = ON_REPORT,
	.arguments = "FILE...",
	.summary =
		"Prints the summary of logs that were saved with --json, plain or gzipped. With no\n"
		"FILE, or with -, it reads standard input. It needs no root.",
	.examples = "Examples:\n"
		    "  gctrace report gc.jsonl\n"
		    "  gctrace report gc.jsonl.0* --html gc.html     a rotated set, in any order\n"
		    "  gctrace report gc.jsonl --trace gc.trace.json\n"
		    "  gctrace report gc.jsonl --folded gc.folded    after a trace with --alloc\n",
	.takes_operands = true,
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

static bool read_log(struct report *report, const char *path, GPtrArray *warnings,
		     struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	struct log_reader reader = report_reader(report, is_stdin ? "stdin" : path);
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

	guint said = warnings->len;

	log_reader_warn(&reader, warnings);
	for (; said < warnings->len; said++)
		say("warning: %s", (const char *)warnings->pdata[said]);
	return true;
}

static int print_targets(const GPtrArray *targets)
{
	const struct format *format = given->output_format;
	const struct style style = { .width = stream_width(STDOUT_FILENO),
				     .colour = stream_wants_colour(STDOUT_FILENO),
				     .phases = given->phases,
				     .pids = targets->len > 1 };
	g_autoptr(GString) out = g_string_new(NULL);
	bool ok = true;

	for (guint i = 0; ok && i < targets->len; i++) {
		struct section section = section_of(targets->pdata[i]);

		g_string_assign(out,
				i && format->section_separator ? format->section_separator : "");
		format_section(format, &style, &section, out);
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

static bool write_text(const GString *text, const char *output, struct error *err)
{
	FILE *content = fmemopen(text->str, text->len, "r");
	bool ok = output_copy(content, output, err);

	fclose(content);
	return ok;
}

/* `comparisons` has records, and is NULL without --compare. */
static bool write_page(struct page *page, const GPtrArray *targets,
		       const GPtrArray *comparisons G_GNUC_UNUSED, const GPtrArray *warnings,
		       struct error *err)
{
	g_autoptr(GString) html = g_string_new(NULL);

	page_html(page, targets, warnings, html);
	return write_text(html, given->html, err);
}

static bool write_folded(const GPtrArray *targets, struct error *err)
{
	g_autoptr(GString) lines = g_string_new(NULL);

	return folded_stacks(targets, lines, err) && write_text(lines, given->folded, err);
}

static GPtrArray *comparisons;

static bool compare(const GPtrArray *targets, GPtrArray *warnings, struct error *err)
{
	g_autoptr(report_t) before = report_new(&(struct report_options){ given->rebuild });

	for (char *const *input = given->compare; *input; input++)
		if (!read_log(before, *input, warnings, err))
			return false;
	comparisons = compare_targets(report_close(before), targets);
	return true;
}

static int print_comparisons(void)
{
	g_autoptr(GString) out = g_string_new(NULL);

	if (given->output_format == format_default())
		text_comparisons(&(struct writer){ &(struct style){ 0 }, out }, comparisons);
	else
		for (guint i = 0; i < comparisons->len; i++)
			json_line(NULL, comparisons->pdata[i], out);
	return output_status(fputs(out->str, stdout) >= 0 && fflush(stdout) == 0 ? 0 : errno);
}

/* Returns the targets, which the report owns. */
static const GPtrArray *make_report(struct report *report, char *const *inputs, FILE *spool,
				    struct page *page, struct error *err)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);

	if (page)
		report_add_output(report, page_output(page));
	if (spool)
		report_add_output(report, trace_events_new(spool));
	for (char *const *input = inputs; *input; input++)
		if (!read_log(report, *input, warnings, err))
			return NULL;

	const GPtrArray *targets = report_close(report);
	bool ok =
		(targets->len ||
		 fail(err, "there is no trace to report; save one with `gctrace -p PID --json`")) &&
		(!given->compare || compare(targets, warnings, err)) &&
		(!given->folded || write_folded(targets, err)) &&
		(!page || write_page(page, targets, comparisons, warnings, err)) &&
		(!spool || output_copy(spool, given->trace, err));

	return ok ? targets : NULL;
}

static bool check_outputs(char *const *inputs)
{
	const struct {
		const char *option;
		const char *path;
	} outputs[] = {
		{ "--html", given->html },
		{ "--trace", given->trace },
		{ "--folded", given->folded },
	};
	struct error err;

	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
		for (size_t j = i + 1; outputs[i].path && j < G_N_ELEMENTS(outputs); j++)
			if (outputs[j].path &&
			    outputs_are_one_file(outputs[i].path, outputs[j].path))
				return usage_error("%s and %s name the same file",
						   outputs[i].option, outputs[j].option);
		if (outputs[i].path && !output_check(outputs[i].path, inputs, &err))
			return usage_error("%s", err.text);
	}
	return output_check("-", inputs, &err) || usage_error("%s", err.text);
}

int report_command(int argc, char **argv)
{
	static char *const standard_input[] = { "-", NULL };

	given = parse_options(&usage, argc, argv);
	if (!given ||
	    !(given->operands || !isatty(STDIN_FILENO) || usage_error("say which log: FILE...")))
		return EXIT_USAGE;

	char *const *inputs = given->operands ? given->operands : standard_input;

	if (!check_outputs(inputs))
		return EXIT_USAGE;
	signal(SIGPIPE, SIG_IGN);

	struct error err;
	FILE *spool = given->trace ? open_spool(&err) : NULL;
	g_autoptr(page_t) page = given->html ? page_new() : NULL;
	struct report *report = report_new(&(struct report_options){ given->rebuild });
	const GPtrArray *targets =
		!given->trace || spool ? make_report(report, inputs, spool, page, &err) : NULL;
	int status = targets ? EXIT_SUCCESS : EXIT_FAILURE;

	if (!targets)
		say("%s", err.text);
	else if (!output_is_stdout(given->html) && !output_is_stdout(given->trace) &&
		 !output_is_stdout(given->folded))
		status = comparisons ? print_comparisons() : print_targets(targets);
	report_free(report);
	if (spool)
		fclose(spool);
	return status;
}
