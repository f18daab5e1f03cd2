#include "diagnosis.h"

#include "base/clock.h"
#include "diagnose/diagnose.h"
#include "report/json_read.h"

static gboolean expand_unit(const GMatchInfo *match, GString *out, gpointer data G_GNUC_UNUSED)
{
	g_autofree char *number = g_match_info_fetch(match, 1);
	g_autofree char *unit = g_match_info_fetch(match, 2);
	double scale = *unit == 'M' ? 1 << 20 : *unit == 's' ? 1e9 : 1e6;

	g_string_append_printf(out, "%.0f", g_ascii_strtod(number, NULL) * scale);
	return false;
}

static struct record *read_record(const char *defaults, const char *fields)
{
	g_autoptr(GRegex) units = g_regex_new("(?<=[:\\[])([0-9.]+)(ms|s|M)\\b", 0, 0, NULL);
	g_autofree char *whole = g_strdup_printf("{%s%s'pid':7}", defaults, fields ?: "");
	g_autofree char *expanded =
		g_regex_replace_eval(units, whole, -1, 0, 0, expand_unit, NULL, NULL);
	g_autoptr(GString) text = g_string_new(g_strdelimit(expanded, "'", '"'));
	struct record *record = NULL;
	struct error err = { 0 };
	size_t used;

	g_string_replace(text, ",]", "]", 0);
	if (json_read(text->str, text->len, &used, &record, &err) != JSON_RECORD)
		fail_msg("%s in %s", err.text, text->str);
	return record;
}

struct record *attach_with(const char *fields)
{
	return read_record("'type':'attach','time':'2026-01-01T00:00:00Z','schema':1,"
			   "'runtime':'hotspot','version':'17.0.9','collector':'G1',"
			   "'heap_max_bytes':1000M,'gc_threads':8,"
			   "'machine':{'cpus':8,'memory_bytes':16000M},"
			   "'sources':[{'feature':'why','source':'scheduler'}],",
			   fields);
}

struct record *summary_with_fields(const char *fields, const char *live_set)
{
	struct record *record = read_record(
		"'type':'summary','time':'2026-01-01T00:00:00Z','traced_ns':100s,'stopped_ns':0,",
		fields);
	g_auto(GStrv) sizes = g_strsplit(live_set ?: "", " ", -1);
	guint count = g_strv_length(sizes);

	record->time_ns.value += record->summary.traced_ns.value;
	for (guint i = 0; i < count; i++)
		if (*sizes[i] != '-')
			*RECORD_APPEND(record, record->summary.live_set) = (struct live_point){
				known(record->time_ns.value - (count - 1 - i) * NS_PER_S),
				known((uint64_t)(g_ascii_strtod(sizes[i], NULL) * (1 << 20))),
			};
	return record;
}

static char *text_of(const struct summary *summary, const char *id)
{
	const struct finding *found = findings_get(summary, id);

	if (found)
		return g_strjoin(" ", found->title, found->evidence, found->remedy, NULL);
	for (size_t i = 0; i < summary->unchecked.count; i++)
		if (g_str_equal(summary->unchecked.items[i].id, id))
			return g_strconcat("unchecked: ", summary->unchecked.items[i].reason, NULL);
	return g_strdup("");
}

static bool has_parts(const char *text, const char *parts, bool wanted)
{
	g_auto(GStrv) each = g_strsplit(parts ?: "", "|", -1);

	for (char **part = each; *part; part++)
		if ((strstr(text, *part) != NULL) != wanted)
			return false;
	return true;
}

static bool is_right(const struct diagnosis_case *expected)
{
	g_autoptr(record_t) attach = attach_with(expected->attach);
	g_autoptr(record_t) record = summary_with_fields(expected->summary, expected->live_set);

	diagnose(attach, record, record);

	const struct finding *found = findings_get(&record->summary, expected->id);
	g_autofree char *text = text_of(&record->summary, expected->id);

	if ((found ? severity_of(found) : SEVERITY_NONE) == expected->severity &&
	    has_parts(text, expected->says, true) && has_parts(text, expected->never_says, false) &&
	    (!expected->is_first || found == record->summary.findings.items))
		return true;
	print_error("line %d: %s is %s, after %s: %s\n", expected->line, expected->id,
		    found ? found->severity : "absent",
		    record->summary.findings.count ? record->summary.findings.items[0].id : "none",
		    text);
	return false;
}

void check_cases(const struct diagnosis_case *cases, size_t count)
{
	size_t wrong = 0;

	for (size_t i = 0; i < count; i++)
		wrong += !is_right(&cases[i]);
	assert_int_equal(wrong, 0);
}
