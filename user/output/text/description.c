#include "output/text/description.h"

#include "output/text/row.h"

#include <inttypes.h>

#define INFO_COLUMN 28
#define PID_WIDTH 7

static void put_cpu_limit(const struct writer *writer, const struct limits *limits)
{
	put(writer, "%.3g",
	    (double)limits->cpu_quota_us.value / (double)MAX(limits->cpu_period_us.value, 1));
}

static void put_identity(const struct writer *writer, const struct record *record)
{
	const struct description *about = &record->description;
	g_autofree char *pod = kubernetes_path(&about->kubernetes);

	set_colour(writer, COLOUR_BOLD);
	put(writer, "pid %" PRIu64, record->pid.value);
	if (about->command)
		put(writer, "  %s", about->command);
	put(writer, "  %s", about->runtime);
	if (about->version)
		put(writer, " %s", about->version);
	if (about->collector)
		put(writer, "  %s", about->collector);
	if (about->heap_max_bytes.known) {
		put(writer, "  ");
		put_phrase(writer, "heap %s", SIZE(about->heap_max_bytes));
	}
	if (about->limits.cpu_quota_us.known) {
		put(writer, "  ");
		put_phrase(writer, "cpu limit ");
		put_cpu_limit(writer, &about->limits);
	}
	if (pod) {
		put(writer, "  ");
		put_phrase(writer, "in %s", pod);
	}
	if (about->experimental)
		put(writer, "  (experimental)");
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
}

/* Features that are missing for one reason share a line. */
static void put_unavailable(const struct writer *writer, const struct description *about)
{
	const struct unavailable *items = about->unavailable.items;

	for (size_t i = 0; i < about->unavailable.count;) {
		const char *reason = items[i].reason;

		set_colour(writer, COLOUR_YELLOW);
		put(writer, "unavailable: %s", items[i].feature);
		for (i++; i < about->unavailable.count && !g_strcmp0(items[i].reason, reason); i++)
			put(writer, ", %s", items[i].feature);
		put(writer, " (%s)", reason);
		set_colour(writer, COLOUR_PLAIN);
		end_line(writer);
	}
}

static void put_heading(const struct writer *writer, const char *heading)
{
	end_line(writer);
	put(writer, "%s", heading);
	end_line(writer);
}

static void put_limits(const struct writer *writer, const struct limits *limits)
{
	put_heading(writer, "Limits");
	put(writer, "  %-26s", "CPU");
	if (limits->cpu_quota_us.known) {
		put_cpu_limit(writer, limits);
		put(writer, " CPUs (%" PRIu64 "us every %" PRIu64 "us), set by cgroup %s",
		    limits->cpu_quota_us.value, limits->cpu_period_us.value, limits->cpu_cgroup);
	} else {
		put(writer, "none seen");
	}
	end_wrapped(writer, INFO_COLUMN);
	put(writer, "  %-26s", "memory");
	if (limits->memory_bytes.known)
		put(writer, "%s, set by cgroup %s", SIZE(limits->memory_bytes),
		    limits->memory_cgroup);
	else
		put(writer, "none seen");
	end_wrapped(writer, INFO_COLUMN);
}

static void put_info(const struct writer *writer, const struct description *about)
{
	if (about->sizes.count)
		put_heading(writer, "Sizes");
	for (size_t i = 0; i < about->sizes.count; i++) {
		const struct memory_size *size = &about->sizes.items[i];

		put(writer, "  %-26s%8s  %s", size->name,
		    size->bytes.known ? SIZE(size->bytes) : "no limit",
		    size->option ? size->option : "");
		end_wrapped(writer, INFO_COLUMN);
	}
	put_limits(writer, &about->limits);
	put_heading(writer, "Features");
	for (size_t i = 0; i < about->sources.count; i++) {
		put(writer, "  %-26s%s", about->sources.items[i].feature,
		    about->sources.items[i].source);
		end_wrapped(writer, INFO_COLUMN);
	}
	for (size_t i = 0; i < about->unavailable.count; i++) {
		put(writer, "  %-26sunavailable: %s", about->unavailable.items[i].feature,
		    about->unavailable.items[i].reason);
		end_wrapped(writer, INFO_COLUMN);
	}
}

static void put_list_columns(const struct writer *writer, const char *pid,
			     const struct description *about)
{
	g_autofree char *pod = kubernetes_path(&about->kubernetes);

	put_column(writer, pid, PID_WIDTH);
	put_column(writer, about->runtime, 8);
	put_column(writer, about->version, 28);
	put_column(writer, about->collector, 10);
	put(writer, "%s", about->command ?: "");
	if (pod) {
		put(writer, "  ");
		put_phrase(writer, "in %s", pod);
	}
	end_wrapped(writer, PID_WIDTH + 2);
}

void text_list_heads(const struct style *style, GString *out)
{
	static const struct description heads = { .runtime = "RUNTIME",
						  .version = "VERSION",
						  .collector = "COLLECTOR",
						  .command = "COMMAND" };

	put_list_columns(&(struct writer){ style, out }, "PID", &heads);
}

void text_description(const struct writer *writer, const struct record *record)
{
	if (record->type == RECORD_PROCESS) {
		g_autofree char *pid = g_strdup_printf("%" PRIu64, record->pid.value);

		put_list_columns(writer, pid, &record->description);
		return;
	}
	put_identity(writer, record);
	if (record->type == RECORD_INFO) {
		put_info(writer, &record->description);
		return;
	}
	put_unavailable(writer, &record->description);
	if (!record->description.filters.summary_only)
		put_column_heads(writer);
}
