/* What a target is and what can be seen of it: a trace's header, `info` and `list`. */
#include "output/text/text.h"

#include <inttypes.h>

static void put_cpu_limit(const struct page *page, const struct limits *limits)
{
	put(page, "%.3g",
	    (double)limits->cpu_quota_us.value / (double)MAX(limits->cpu_period_us.value, 1));
}

static void put_identity(const struct page *page, const struct record *record)
{
	const struct description *about = &record->description;

	set_colour(page, COLOUR_BOLD);
	put(page, "pid %" PRIu64, record->pid.value);
	if (about->command)
		put(page, "  %s", about->command);
	put(page, "  %s", about->runtime);
	if (about->version)
		put(page, " %s", about->version);
	if (about->collector)
		put(page, "  %s", about->collector);
	if (about->heap_max_bytes.known)
		put(page, "  heap %s", SIZE(about->heap_max_bytes));
	if (about->limits.cpu_quota_us.known) {
		put(page, "  cpu limit ");
		put_cpu_limit(page, &about->limits);
	}
	if (about->experimental)
		put(page, "  (experimental)");
	set_colour(page, COLOUR_PLAIN);
	end_line(page);
}

/* Features that are missing for one reason share a line. */
static void put_unavailable(const struct page *page, const struct description *about)
{
	const struct unavailable *items = about->unavailable.items;

	for (size_t i = 0; i < about->unavailable.count;) {
		const char *reason = items[i].reason;

		set_colour(page, COLOUR_YELLOW);
		put(page, "unavailable: %s", items[i].feature);
		for (i++; i < about->unavailable.count && !g_strcmp0(items[i].reason, reason); i++)
			put(page, ", %s", items[i].feature);
		put(page, " (%s)", reason);
		set_colour(page, COLOUR_PLAIN);
		end_line(page);
	}
}

static void put_heading(const struct page *page, const char *heading)
{
	end_line(page);
	put(page, "%s", heading);
	end_line(page);
}

static void put_limits(const struct page *page, const struct limits *limits)
{
	put_heading(page, "Limits");
	put(page, "  %-26s", "CPU");
	if (limits->cpu_quota_us.known) {
		put_cpu_limit(page, limits);
		put(page, " CPUs (%" PRIu64 "us every %" PRIu64 "us), set by cgroup %s",
		    limits->cpu_quota_us.value, limits->cpu_period_us.value, limits->cpu_cgroup);
	} else {
		put(page, "none seen");
	}
	end_line(page);
	put(page, "  %-26s", "memory");
	if (limits->memory_bytes.known)
		put(page, "%s, set by cgroup %s", SIZE(limits->memory_bytes),
		    limits->memory_cgroup);
	else
		put(page, "none seen");
	end_line(page);
}

static void put_info(const struct page *page, const struct description *about)
{
	if (about->sizes.count)
		put_heading(page, "Sizes");
	for (size_t i = 0; i < about->sizes.count; i++) {
		const struct memory_size *size = &about->sizes.items[i];

		put(page, "  %-26s%8s  %s", size->name,
		    size->bytes.known ? SIZE(size->bytes) : "no limit",
		    size->option ? size->option : "");
		end_line(page);
	}
	put_limits(page, &about->limits);
	put_heading(page, "Features");
	for (size_t i = 0; i < about->sources.count; i++) {
		put(page, "  %-26s%s", about->sources.items[i].feature,
		    about->sources.items[i].source);
		end_line(page);
	}
	for (size_t i = 0; i < about->unavailable.count; i++) {
		put(page, "  %-26sunavailable: %s", about->unavailable.items[i].feature,
		    about->unavailable.items[i].reason);
		end_line(page);
	}
}

static void put_list_row(const struct page *page, const struct record *record)
{
	const struct description *about = &record->description;

	put(page, "%-9" PRIu64, record->pid.value);
	put_column(page, about->runtime, 8);
	put_column(page, about->version, 28);
	put_column(page, about->collector, 10);
	put_column(page, about->command, 0);
	end_line(page);
}

void text_description(const struct page *page, const struct record *record)
{
	if (record->type == RECORD_PROCESS) {
		put_list_row(page, record);
		return;
	}
	put_identity(page, record);
	if (record->type == RECORD_INFO) {
		put_info(page, &record->description);
		return;
	}
	put_unavailable(page, &record->description);
	if (!record->description.filters.summary_only)
		text_column_heads(page);
}
