/* `gctrace report FILE...`: what saved JSON lines say, as text, JSON, a page or a trace. */
#include "cli/commands.h"
#include "cli/report_print.h"
#include "report/folded.h"
#include "report/output_files.h"
#include "report/page/page.h"
#include "report/spool.h"
#include "report/trace_events.h"

#include <signal.h>
#include <stdlib.h>

static const struct options *given;

static const struct usage usage = {
	.command = ON_REPORT,
	.arguments = "FILE...",
	.summary =
		"Prints the summary of logs that were saved with --json, plain or gzipped. A FILE may\n"
		"be a folder. With no FILE, or with -, it reads standard input. It needs no root.",
	.examples = "Examples:\n"
		    "  gctrace report gc.jsonl\n"
		    "  gctrace report /var/log/gctrace --since 03:00 --until 03:30\n"
		    "  gctrace report gc.jsonl --since 10m -p 4242 --slower-than 100ms\n"
		    "  gctrace report after.jsonl --compare before.jsonl\n"
		    "  gctrace report gc.jsonl.0* --html gc.html     a rotated set, in any order\n"
		    "  gctrace report gc.jsonl --trace gc.trace.json\n"
		    "  gctrace report gc.jsonl --folded gc.folded    after a trace with --alloc\n",
	.takes_operands = true,
};

/* What collects the chosen records. Each is NULL unless it was asked for. */
struct collectors {
	struct page *page;
	FILE *trace; /* it waits here, so that a bad log leaves the output as it was */
	struct listing *listing;
};

static bool write_text(const GString *text, const char *output, struct error *err)
{
	FILE *content = fmemopen(text->str, text->len, "r");
	bool ok = output_copy(content, output, err);

	fclose(content);
	return ok;
}

static bool write_page(struct page *page, const struct reading *reading, struct error *err)
{
	g_autoptr(GString) html = g_string_new(NULL);

	page_html(page, reading->targets, reading->comparisons, reading->warnings, html);
	return write_text(html, given->html, err);
}

static bool write_folded(const GPtrArray *targets, struct error *err)
{
	g_autoptr(GString) lines = g_string_new(NULL);

	return folded_stacks(targets, lines, err) && write_text(lines, given->folded, err);
}

static bool prints_report(void)
{
	return !output_is_stdout(given->html) && !output_is_stdout(given->trace) &&
	       !output_is_stdout(given->folded);
}

static bool add_collectors(const struct reading *reading, struct collectors *collectors,
			   struct error *err)
{
	if (given->html) {
		collectors->page = page_new();
		report_add_output(reading->report, page_output(collectors->page));
	}
	if (given->trace) {
		collectors->trace = spool_open("the trace", err);
		if (!collectors->trace)
			return false;
		report_add_output(reading->report, trace_events_new(collectors->trace));
	}
	if ((given->events || given->slower_than) && prints_report()) {
		collectors->listing = listing_new(reading->slower_than_ns, err);
		if (!collectors->listing)
			return false;
		report_add_output(reading->report, listing_output(collectors->listing));
	}
	return true;
}

static bool write_files(const struct reading *reading, const struct collectors *collectors,
			struct error *err)
{
	return (!given->folded || write_folded(reading->targets, err)) &&
	       (!given->html || write_page(collectors->page, reading, err)) &&
	       (!given->trace || output_copy(collectors->trace, given->trace, err));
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

static GStrv all_paths(const struct reading *reading)
{
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

	g_strv_builder_addv(paths, (const char **)inputs_paths(reading->inputs));
	if (reading->baseline)
		g_strv_builder_addv(paths, (const char **)inputs_paths(reading->baseline));
	return g_strv_builder_end(paths);
}

static int run(struct reading *reading, struct collectors *collectors)
{
	struct error err;
	bool found = reading_find(reading, &err);
	g_auto(GStrv) paths = found ? all_paths(reading) : NULL;

	if (found && !check_outputs(paths))
		return EXIT_USAGE;
	signal(SIGPIPE, SIG_IGN);
	if (found && reading_begin(reading, &err) && add_collectors(reading, collectors, &err) &&
	    reading_finish(reading, &err) &&
	    (!collectors->listing || listing_sort(collectors->listing, &err)) &&
	    write_files(reading, collectors, &err))
		return prints_report() ? report_print(reading, collectors->listing) : EXIT_SUCCESS;
	say("%s", err.text);
	return reading->is_reversed ? EXIT_USAGE : EXIT_FAILURE;
}

int report_command(int argc, char **argv)
{
	struct reading reading = { 0 };
	struct collectors collectors = { 0 };

	given = parse_options(&usage, argc, argv);

	int status =
		given && reading_parse(&reading, given) ? run(&reading, &collectors) : EXIT_USAGE;

	reading_clear(&reading);
	g_clear_pointer(&collectors.page, page_free);
	g_clear_pointer(&collectors.listing, listing_free);
	if (collectors.trace)
		fclose(collectors.trace);
	return status;
}
