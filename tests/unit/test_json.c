/* Reading what was written, bytes that are no log, and docs/json.md against the tables. */
#include "output/json.h"
#include "output/schema.h"
#include "report/json_read.h"
#include "report/page/page.h"
#include "report/report.h"
#include "report/trace_events.h"
#include "support.h"

#include <gctrace/translate.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEPT_LOG "tests/e2e/logs/schema-1.jsonl"
#define PAUSE                                                                                      \
	"{\"type\":\"pause\",\"pid\":1,\"time\":\"2026-01-31T14:02:11.482Z\",\"duration_ns\":5"

static char *contents_of(const char *path)
{
	char *text = NULL;

	assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return text;
}

/* Gives every field a value, and no two numbers the same. */
static void fill(struct record *record, const struct field *fields, char *base, uint64_t *next)
{
	static const char *const texts[] = { "plain", "\"\\\033</script> \u00e9\U0001f600" };
	static const uint64_t numbers[] = { 0, INT64_MAX };
	static const struct bucket buckets[] = { { 64, 1 }, { 128, 2 } };

	for (const struct field *field = fields; field->key; field++) {
		char *member = base + field->offset;
		struct any_list list = { NULL, 2 };

		switch (field->type) {
		case FIELD_TEXT:
			*(const char **)member = texts[(*next)++ % 2];
			continue;
		case FIELD_NUMBER:
		case FIELD_TIME:
		case FIELD_NUMBER_MAP:
			for (size_t i = 0; i < MAX(field->size, 1); i++)
				((struct maybe *)member)[i] = known(1234567891 * ++*next);
			continue;
		case FIELD_SIGNED:
			*(struct maybe *)member = known(-++*next);
			continue;
		case FIELD_BOOL:
		case FIELD_MARK:
			*(bool *)member = true;
			continue;
		case FIELD_OBJECT:
			fill(record, field->fields, member, next);
			continue;
		case FIELD_OBJECT_LIST:
			list.count = 40;
			list.items = record_keep(record, g_malloc0_n(list.count, field->size));
			for (size_t i = 0; i < list.count; i++)
				fill(record, field->fields, (char *)list.items + i * field->size,
				     next);
			break;
		case FIELD_NUMBER_LIST:
			list.items = (void *)numbers;
			break;
		case FIELD_TEXT_LIST:
			list.items = (void *)texts;
			break;
		case FIELD_BUCKET_LIST:
			list.items = (void *)buckets;
		}
		memcpy(member, &list, sizeof(list));
	}
}

static enum json_outcome read_line(const char *text, size_t size, struct record **out,
				   struct error *err)
{
	struct error ignored;
	size_t used;

	return json_read(text, size, &used, out, err ? err : &ignored);
}

static void every_field_of_every_record_is_read_back(void **state G_GNUC_UNUSED)
{
	for (enum record_type type = 0; type < RECORD_TYPE_COUNT; type++) {
		g_autoptr(record_t) record = record_new(type);
		g_autoptr(record_t) copy = NULL;
		g_autoptr(GString) written = g_string_new(NULL);
		g_autoptr(GString) again = g_string_new(NULL);
		uint64_t next = 0;

		fill(record, common_fields, (char *)record, &next);
		fill(record, record_schemas[type].fields, (char *)record + RECORD_BODY_OFFSET,
		     &next);
		if (type == RECORD_ATTACH)
			record->description.schema = known(RECORD_SCHEMA);
		json_line(NULL, record, written);
		assert_int_equal(read_line(written->str, written->len, &copy, NULL), JSON_RECORD);
		json_line(NULL, copy, again);
		assert_string_equal(again->str, written->str);
		for (size_t size = 1; size < MIN(written->len - 1, 1500); size++)
			assert_int_equal(read_line(written->str, size, NULL, NULL), JSON_MALFORMED);
	}
}

static void other_spellings_give_the_same_values(void **state G_GNUC_UNUSED)
{
	static const char line[] =
		"{\"x\":{\"type\":\"attach\",\"y\":[[1e999,{}]]},\"ttsp_ns\":null,"
		"\"duration_ns\":1.5e3,\"why_ns\":{\"new\":[],\"io\":7.0},\"pid\":1,"
		"\"time\":\"1970-01-01T01:00:02.5+01:00\",\"type\":\"pause\"}";
	g_autoptr(record_t) record = NULL;

	assert_int_equal(read_line(line, strlen(line), &record, NULL), JSON_RECORD);
	assert_int_equal(record->time_ns.value, 2500000000);
	assert_int_equal(record->pause.duration_ns.value, 1500);
	assert_int_equal(record->pause.why.ns[GCTRACE_DELAY_IO].value, 7);
	assert_false(record->pause.ttsp_ns.known);
}

static void a_wrong_value_is_refused_by_name(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ PAUSE ",\"ttsp_ns\":-1}", "\"ttsp_ns\" must be a whole number" },
		{ PAUSE ",\"ttsp_ns\":1.5}", "\"ttsp_ns\" must be a whole number" },
		{ PAUSE ",\"ttsp_ns\":9223372036854775808}", "\"ttsp_ns\" must be a whole number" },
		{ PAUSE ",\"gc\":1}", "\"gc\" must be true or false" },
		{ PAUSE ",\"gc_ids\":[[1]]}", "\"gc_ids\" must be a list of whole numbers" },
		{ PAUSE ",\"why_ns\":{\"io\":\"1\"}}", "\"why_ns\" must be an object of whole" },
		{ "{\"type\":\"pause\",\"time\":\"2026-02-30T00:00:00Z\"}",
		  "\"time\" must be a time" },
		{ "{\"type\":\"pause\",\"time\":\"2026-02-03T00:00:00\"}",
		  "\"time\" must be a time" },
		{ "{\"type\":\"stall\",\"pid\":1}", "this stall record has no \"time\"" },
		{ "{\"type\":\"summary\",\"histograms\":[{\"buckets\":[[1]]}]}",
		  "\"buckets\" must" },
		{ "{\"type\":\"later\",]", "not JSON" },
		{ "{\"runtime\":[],\"type\":\"attach\",\"schema\":2}", "has schema 2" },
		{ "{\"level\":\"info\"}", "no \"type\"" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct error err;

		assert_in_range(read_line(cases[i][0], strlen(cases[i][0]), NULL, &err),
				JSON_MALFORMED, JSON_NEWER_SCHEMA);
		assert_contains(err.text, cases[i][1]);
	}
}

/* Through to every output. Returns the number of lines that were skipped. */
static uint64_t report_on(const char *bytes, size_t size)
{
	int fd = memfd_create("log", MFD_CLOEXEC);
	g_autoptr(GPtrArray) warnings = g_ptr_array_new();
	g_autoptr(GString) out = g_string_new(NULL);
	FILE *sink = fopen("/dev/null", "we");
	g_autoptr(page_t) page = page_new();
	struct report *report = report_new(&(struct report_options){ .rebuild = size % 2 });
	struct log_reader reader = report_reader(report, "log");
	struct error err;

	report_add_output(report, page_output(page));
	report_add_output(report, trace_events_new(sink));
	assert_int_equal(pwrite(fd, bytes, size, 0), size);
	assert_true(log_read_fd(&reader, fd, &err));
	page_html(page, report_close(report), NULL, warnings, out);
	report_free(report);
	fclose(sink);
	return reader.skipped_lines;
}

static void damage_to_a_log_costs_only_the_lines_that_it_is_in(void **state G_GNUC_UNUSED)
{
	static const char *const inserts[] = { "9999999999", "\\u0000", "\xff", "x", "\n", "[" };
	g_autofree char *log = contents_of(KEPT_LOG);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t all_skipped = 0;

	for (unsigned int round = 0; round < 150; round++) {
		g_autoptr(GString) copy = g_string_new(log);

		for (unsigned int change = 0; change <= round % 3; change++)
			g_string_insert(copy, g_rand_int_range(random, 0, (gint32)copy->len),
					inserts[round % G_N_ELEMENTS(inserts)]);

		uint64_t skipped = report_on(copy->str, copy->len - round);

		/* A newline makes two bad lines of one, and the last is cut. */
		assert_in_range(skipped, 0, 2 * (round % 3 + 1) + 1);
		all_skipped += skipped;
	}
	assert_true(all_skipped > 150);
}

static GStrv first_groups(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GStrvBuilder) found = g_strv_builder_new();
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *group = g_match_info_fetch(match, 1);

		g_strv_builder_add(found, group);
	}
	return g_strv_builder_end(found);
}

/* The types of a section's fields, with those of the sections that it "also has the fields of". */
static void read_section(const char *manual, const char *name, GHashTable *types)
{
	g_autofree char *pattern = g_strdup_printf("(?s)^## %s\n(.*?)(?=^#|\\z)", name);
	g_auto(GStrv) body = first_groups(pattern, manual);

	if (!*body)
		fail_msg("docs/json.md has no section \"%s\"", name);

	g_auto(GStrv) keys = first_groups("^\\| `(\\w+)` \\| .* \\| .+ \\|$", *body);
	g_auto(GStrv) kinds = first_groups("^\\| `\\w+` \\| (.*?) \\| .+ \\|$", *body);
	g_auto(GStrv) also = first_groups("(?s)It also has the\\sfields of(.*?)\n\n", *body);
	g_auto(GStrv) others = first_groups("\\(#(\\w+)\\)", *also ? *also : "");

	for (size_t i = 0; keys[i]; i++)
		g_hash_table_insert(types, g_strdup(keys[i]), g_strdup(kinds[i]));
	for (size_t i = 0; others[i]; i++)
		read_section(manual, others[i], types);
}

static void check_section(const char *manual, const char *name, const struct field *fields);

static void check_map(const char *manual, const char *name, const struct field *map)
{
	g_autofree struct field *fields = g_new0(struct field, map->size + 1);
	g_autofree char *keys = g_malloc_n(map->size, GCTRANSLATE_MAX);

	for (size_t i = 0; i < map->size; i++) {
		map->key_of(keys + i * GCTRANSLATE_MAX, GCTRANSLATE_MAX, i);
		fields[i] =
			(struct field){ .key = keys + i * GCTRANSLATE_MAX, .type = FIELD_NUMBER };
	}
	check_section(manual, name, fields);
}

static void check_section(const char *manual, const char *name, const struct field *fields)
{
	static const char *const words[] = {
		[FIELD_TEXT] = "string",
		[FIELD_NUMBER] = "number",
		[FIELD_SIGNED] = "signed number",
		[FIELD_TIME] = "time",
		[FIELD_BOOL] = "boolean",
		[FIELD_MARK] = "mark",
		[FIELD_OBJECT] = "[*](#*)",
		[FIELD_NUMBER_MAP] = "[*](#*)",
		[FIELD_OBJECT_LIST] = "list of [*](#*)",
		[FIELD_NUMBER_LIST] = "list of numbers",
		[FIELD_TEXT_LIST] = "list of strings",
		[FIELD_BUCKET_LIST] = "list of pairs",
	};
	g_autoptr(GHashTable) types =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	read_section(manual, name, types);
	for (const struct field *field = fields; field->key; field++) {
		const char *type = g_hash_table_lookup(types, field->key);

		if (!type || !g_pattern_match_simple(words[field->type], type))
			fail_msg("docs/json.md, \"%s\", needs the row | `%s` | %s | ... |", name,
				 field->key, words[field->type]);

		g_auto(GStrv) link = first_groups("\\(#(\\w+)\\)", type);

		if (field->fields)
			check_section(manual, *link, field->fields);
		else if (field->key_of)
			check_map(manual, *link, field);
		g_hash_table_remove(types, field->key);
	}
	if (g_hash_table_size(types))
		fail_msg("docs/json.md, \"%s\", has `%s`, which no table has", name,
			 (const char *)g_hash_table_get_keys_as_array(types, NULL)[0]);
}

static void the_manual_has_every_field_and_no_other(void **state G_GNUC_UNUSED)
{
	g_autofree char *manual = contents_of("docs/json.md");
	g_auto(GStrv) records = first_groups("(?s)^# Records\n(.*?)^# ", manual);
	g_auto(GStrv) types = first_groups("^## (.*)", *records);

	check_section(manual, "Every record", common_fields);
	for (enum record_type type = 0; type < RECORD_TYPE_COUNT; type++)
		check_section(manual, record_schemas[type].type, record_schemas[type].fields);
	assert_int_equal(g_strv_length(types), RECORD_TYPE_COUNT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_of_every_record_is_read_back),
		cmocka_unit_test(other_spellings_give_the_same_values),
		cmocka_unit_test(a_wrong_value_is_refused_by_name),
		cmocka_unit_test(damage_to_a_log_costs_only_the_lines_that_it_is_in),
		cmocka_unit_test(the_manual_has_every_field_and_no_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
