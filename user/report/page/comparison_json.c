#include "report/page/comparison_json.h"

#include "base/clock.h"
#include "output/text/comparison.h"
#include "report/page/names.h"
#include "report/page/packed.h"

#define MAX_NOTES 20

static json_object *run_json(const struct compared_run *run)
{
	if (!run->pids.count)
		return NULL;

	g_autofree char *title = compared_run_title(run);
	json_object *pids = json_object_new_array(), *notes = json_object_new_array();

	for (size_t i = 0; i < run->pids.count; i++)
		json_object_array_add(pids, json_count(run->pids.items[i]));
	for (size_t i = 0; i < MIN(run->notes.count, MAX_NOTES); i++)
		json_object_array_add(notes, page_name(run->notes.items[i]));
	return JSON_OBJECT({ "title", page_name(title) }, { "pids", pids }, { "notes", notes },
			   { "first", json_count(run->since_ns.value / NS_PER_US) },
			   { "last", json_count(run->until_ns.value / NS_PER_US) });
}

static json_object *change_json(const struct comparison *comparison, const struct change *change)
{
	struct change_words words = change_words_of(comparison, change);

	return JSON_OBJECT({ "label", json_text(words.label) },
			   { "before", json_text(words.before.text) },
			   { "after", json_text(words.after.text) },
			   { "change", json_text(words.change.text) },
			   { "direction", json_text(direction_name(words.direction)) });
}

static json_object *finding_change_json(const struct finding_change *finding)
{
	struct finding_words words = finding_words_of(finding);

	return JSON_OBJECT({ "title", page_name(finding->title ?: finding->id) },
			   { "change", json_text(words.change) },
			   { "severity", page_name(words.severity.text) },
			   { "direction", json_text(direction_name(words.direction)) },
			   { "evidence", page_paragraph(finding->evidence) },
			   { "reason", page_name(finding->reason) });
}

static json_object *comparison_json(const struct comparison *comparison)
{
	json_object *changes = json_object_new_array(), *findings = json_object_new_array();

	for (size_t i = 0; i < comparison->changes.count; i++)
		json_object_array_add(changes,
				      change_json(comparison, &comparison->changes.items[i]));
	for (size_t i = 0; i < comparison->findings.count; i++)
		json_object_array_add(findings,
				      finding_change_json(&comparison->findings.items[i]));
	return JSON_OBJECT({ "before", run_json(&comparison->before) },
			   { "after", run_json(&comparison->after) }, { "changes", changes },
			   { "findings", findings });
}

json_object *comparisons_json(const GPtrArray *comparisons, size_t room)
{
	json_object *list = json_object_new_array();
	size_t size = 0;

	for (guint i = 0; i < comparisons->len; i++) {
		const struct record *record = comparisons->pdata[i];
		g_autoptr(json_object) entry = comparison_json(&record->comparison);

		size += inert_size(entry) + 1;
		if (size > room)
			break;
		json_object_array_add(list, g_steal_pointer(&entry));
	}
	return JSON_OBJECT(
		{ "list", list },
		{ "omitted", json_count(comparisons->len - json_object_array_length(list)) });
}
