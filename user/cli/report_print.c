#include "cli/report_print.h"

#include "base/clock.h"
#include "output/labels.h"
#include "output/stream.h"
#include "output/text/comparison.h"
#include "output/text/overview.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

struct printer {
	const struct format *format;
	bool is_text;
	struct style style;
	struct writer writer;
	int failure; /* an errno */
};

/* Writes what has been appended. False once there is no point in going on. */
static bool emit(struct printer *printer)
{
	GString *out = printer->writer.out;

	if (!printer->failure && fputs(out->str, stdout) < 0)
		printer->failure = errno;
	g_string_truncate(out, 0);
	return !printer->failure;
}

static void put_record(struct printer *printer, const struct record *record)
{
	printer->format->record(&printer->style, record, printer->writer.out);
}

/* As a live trace with that --slower-than would have begun, so that its JSON is a true log. */
static void print_attach(struct printer *printer, const struct record *attach,
			 uint64_t slower_than_ns)
{
	struct record header = *attach;
	struct filters *filters = &header.description.filters;

	if (slower_than_ns > filters->slower_than_ns.value)
		filters->slower_than_ns = known(slower_than_ns);
	/* The columns' heads come once, after all headers. */
	filters->summary_only |= printer->is_text;
	put_record(printer, &header);
	emit(printer);
}

static char *identity_of(const struct target_report *target)
{
	const struct description *about = &target->attach->description;

	return g_strdup_printf("%" PRIu64 " %s %s", target->pid, about->runtime,
			       about->command ?: "");
}

/* Returns whether any target has something to list. */
static bool print_headers(struct printer *printer, const struct reading *reading,
			  const struct listing *listing, struct labels *labels)
{
	g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	bool has_events = false;

	for (guint i = 0; i < reading->targets->len; i++) {
		const struct target_report *target = reading->targets->pdata[i];
		bool is_listed = listing_has_target(listing, target->id);

		has_events |= is_listed;
		if (!target->attach)
			continue;
		labels_follow(labels, target->attach);
		/* A process is a new target after each restart of gctrace. */
		if (!printer->is_text ||
		    (is_listed && g_hash_table_add(named, identity_of(target))))
			print_attach(printer, target->attach, reading->slower_than_ns);
	}
	return has_events;
}

/* A line has only the time of day. */
static void put_date(struct printer *printer, uint64_t ns, struct words *shown)
{
	time_t seconds = (time_t)(ns / NS_PER_S);
	struct words date;
	struct tm local;

	strftime(date.text, sizeof(date.text), "%F %Z", localtime_r(&seconds, &local));
	if (!strcmp(date.text, shown->text))
		return;
	*shown = date;
	set_colour(&printer->writer, COLOUR_DIM);
	put(&printer->writer, "%s", date.text);
	set_colour(&printer->writer, COLOUR_PLAIN);
	end_line(&printer->writer);
}

static void print_events(struct printer *printer, const struct reading *reading,
			 struct listing *listing)
{
	struct labels *labels = labels_new();
	bool has_events = print_headers(printer, reading, listing, labels);
	struct words date = { "" };

	if (printer->is_text && has_events) {
		printer->format->column_heads(&printer->style, printer->writer.out);
	} else if (printer->is_text) {
		put(&printer->writer, "The log lists no such event.");
		end_line(&printer->writer);
	}
	for (const GPtrArray *records; emit(printer) && (records = listing_next(listing));) {
		const struct record *event = records->pdata[records->len - 1];

		if (printer->is_text && has_events)
			put_date(printer, event->time_ns.value, &date);
		printer->style.runtime = labels_follow(labels, event);
		for (guint i = 0; i < records->len; i++)
			put_record(printer, records->pdata[i]);
	}
	printer->style.runtime = NULL;
	labels_free(labels);
	if (printer->is_text)
		end_line(&printer->writer);
}

static void print_comparisons(struct printer *printer, const GPtrArray *comparisons)
{
	if (printer->is_text)
		text_comparisons(&printer->writer, comparisons);
	for (guint i = 0; !printer->is_text && i < comparisons->len; i++)
		put_record(printer, comparisons->pdata[i]);
}

/* People get the worst first, and programs the order of time. */
static void print_targets(struct printer *printer, const GPtrArray *all, bool after_events)
{
	g_autoptr(GPtrArray) ranked = targets_worst_first(all);
	const GPtrArray *targets = printer->is_text ? ranked : all;
	g_autofree struct section *sections = g_new(struct section, targets->len);
	bool has_overview = printer->is_text && targets->len > 1;
	const char *separator = printer->format->section_separator ?: "";

	for (guint i = 0; i < targets->len; i++)
		sections[i] = section_of(targets->pdata[i]);
	if (has_overview)
		text_overview(&printer->writer, sections, targets->len);
	for (guint i = 0; emit(printer) && i < targets->len; i++) {
		if (after_events && !printer->is_text)
			sections[i].attach = NULL;
		g_string_append(printer->writer.out, i || has_overview ? separator : "");
		format_section(printer->format, &printer->style, &sections[i], printer->writer.out);
	}
}

int report_print(const struct reading *reading, struct listing *listing)
{
	g_autoptr(GString) out = g_string_new(NULL);
	struct printer printer = {
		.format = reading->given->output_format,
		.is_text = reading->given->output_format == format_default(),
		.style = { .width = stream_width(STDOUT_FILENO),
			   .colour = stream_wants_colour(STDOUT_FILENO),
			   .phases = reading->given->phases,
			   .pids = reading->targets->len > 1 },
		.writer = { &printer.style, out },
	};

	if (listing)
		print_events(&printer, reading, listing);
	if (reading->comparisons)
		print_comparisons(&printer, reading->comparisons);
	else
		print_targets(&printer, reading->targets, listing != NULL);
	return output_status(emit(&printer) && fflush(stdout) != 0 ? errno : printer.failure);
}
