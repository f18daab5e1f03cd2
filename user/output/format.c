#include "output/format.h"

#include "base/error.h"
#include "output/json.h"
#include "output/text/description.h"
#include "output/text/service.h"
#include "output/text/text.h"

#include <inttypes.h>
#include <string.h>

const struct format formats[] = {
	{ .name = "json", .help = "Write one JSON object a line", .record = json_line },
	{
		.name = "text",
		.record = text_lines,
		.groups_workers = true,
		.list_heads = text_list_heads,
		.column_heads = text_column_heads,
		.section_separator = "\n",
		.section = text_section,
		.service = text_service,
	},
};
const size_t format_count = G_N_ELEMENTS(formats);

const struct format *format_default(void)
{
	return format_named("text");
}

const struct format *format_named(const char *name)
{
	for (size_t i = 0; i < format_count; i++)
		if (!strcmp(formats[i].name, name))
			return &formats[i];
	return NULL;
}

char *format_names(const char *separator)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < format_count; i++)
		g_string_append_printf(names, "%s%s", i ? separator : "", formats[i].name);
	return g_string_free(names, FALSE);
}

void format_section(const struct format *format, const struct style *style,
		    const struct section *section, GString *out)
{
	if (format->section) {
		format->section(style, section, out);
		return;
	}
	for (guint i = 0; i < section->notes->len; i++)
		say("pid %" PRIu64 ": %s", section->pid, (const char *)section->notes->pdata[i]);
	if (section->attach)
		format->record(style, section->attach, out);
	if (section->summary)
		format->record(style, section->summary, out);
}

void format_service(const struct format *format, const struct style *style, json_object *state,
		    bool only_log, GString *out)
{
	if (format->service) {
		format->service(style, state, only_log, out);
		return;
	}
	json_append(json_object_get(state), out);
	g_string_append_c(out, '\n');
}
