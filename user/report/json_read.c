#include "report/json_read.h"

#include "base/clock.h"
#include "base/printable.h"
#include "model/words.h"
#include "output/schema.h"

#include <inttypes.h>
#include <json_tokener.h>
#include <string.h>

#define MAX_LIST_ITEMS 16384

static bool read_fields(struct record *record, const json_object *object,
			const struct field *fields, char *base, struct error *err);

static bool refuse(const struct field *field, struct error *err)
{
	static const char *const wanted[] = {
		[FIELD_TEXT] = "a string",
		[FIELD_NUMBER] = "a whole number from 0 to 2^63 - 1",
		[FIELD_TIME] = "a time such as 2026-01-31T14:02:11.482Z",
		[FIELD_BOOL] = "true or false",
		[FIELD_MARK] = "true or false",
		[FIELD_SIGNED] = "an integer",
		[FIELD_OBJECT] = "an object",
		[FIELD_NUMBER_MAP] = "an object of whole numbers",
		[FIELD_OBJECT_LIST] = "a list of objects",
		[FIELD_NUMBER_LIST] = "a list of whole numbers",
		[FIELD_TEXT_LIST] = "a list of strings",
		[FIELD_BUCKET_LIST] = "a list of [upper_ns, count]",
	};

	return fail(err, "\"%s\" must be %s", field->key, wanted[field->type]);
}

static bool read_number(const json_object *value, uint64_t *out)
{
	double real = json_object_get_double(value);

	if (json_object_is_type(value, json_type_int)) {
		*out = json_object_get_uint64(value);
		return real >= 0 && *out <= INT64_MAX;
	}
	/* Tools that hold every number as a double write 1e+17 or 12.0. */
	if (!json_object_is_type(value, json_type_double) || !(real >= 0 && real < 0x1p63))
		return false;
	*out = (uint64_t)real;
	return (double)*out == real;
}

/* GLib keeps only microseconds, so the fraction is taken out first. */
bool rfc3339_read(const char *text, GTimeZone *zone, uint64_t *ns)
{
	char whole[48];
	size_t used = 0;
	uint64_t fraction_ns = 0, digit_ns = NS_PER_S;

	if (strlen(text) >= sizeof(whole))
		return false;
	for (; *text; text++) {
		if (*text != '.')
			whole[used++] = *text;
		else
			for (; g_ascii_isdigit(text[1]); text++)
				fraction_ns += (uint64_t)(text[1] - '0') * (digit_ns /= 10);
	}
	whole[used] = '\0';

	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
	int64_t seconds = time ? g_date_time_to_unix(time) : -1;

	*ns = (uint64_t)seconds * NS_PER_S + fraction_ns;
	return seconds >= 0 && seconds < INT64_MAX / (int64_t)NS_PER_S;
}

static bool read_time(json_object *value, uint64_t *ns)
{
	return json_object_is_type(value, json_type_string) &&
	       rfc3339_read(json_object_get_string(value), NULL, ns);
}

static bool read_text(struct record *record, json_object *value, const char **out)
{
	if (!json_object_is_type(value, json_type_string))
		return false;
	*out = record_keep(record, valid_text(json_object_get_string(value), SIZE_MAX));
	return true;
}

/* Each thread spells a map's keys once, as libgctranslate does that with printf(). */
static char **keys_of(const struct field *field)
{
	static GPrivate of_thread = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
	GHashTable *by_field = g_private_get(&of_thread);

	if (!by_field) {
		by_field = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
		g_private_set(&of_thread, by_field);
	}

	char **keys = g_hash_table_lookup(by_field, field);

	if (keys)
		return keys;
	keys = g_new0(char *, field->size + 1);
	for (size_t i = 0; i < field->size; i++)
		keys[i] = g_strdup(words_of(field->key_of, known(i)).text);
	g_hash_table_insert(by_field, (gpointer)field, keys);
	return keys;
}

static bool read_map(const json_object *object, const struct field *field, struct maybe *values)
{
	char **keys = keys_of(field);

	for (size_t i = 0; i < field->size; i++) {
		const json_object *value = json_object_object_get(object, keys[i]);

		if (value && !(values[i].known = read_number(value, &values[i].value)))
			return false;
	}
	return true;
}

static bool read_bucket(const json_object *pair, struct bucket *bucket)
{
	return json_object_is_type(pair, json_type_array) && json_object_array_length(pair) == 2 &&
	       read_number(json_object_array_get_idx(pair, 0), &bucket->upper_ns) &&
	       read_number(json_object_array_get_idx(pair, 1), &bucket->count);
}

static bool read_item(struct record *record, json_object *value, const struct field *field,
		      void *item, struct error *err)
{
	switch (field->type) {
	case FIELD_NUMBER_LIST:
		return read_number(value, item) || refuse(field, err);
	case FIELD_TEXT_LIST:
		return read_text(record, value, item) || refuse(field, err);
	case FIELD_BUCKET_LIST:
		return read_bucket(value, item) || refuse(field, err);
	default:
		return json_object_is_type(value, json_type_object)
			       ? read_fields(record, value, field->fields, item, err)
			       : refuse(field, err);
	}
}

static bool read_list(struct record *record, const json_object *array, const struct field *field,
		      void *member, struct error *err)
{
	static const size_t sizes[] = { [FIELD_NUMBER_LIST] = sizeof(uint64_t),
					[FIELD_TEXT_LIST] = sizeof(char *),
					[FIELD_BUCKET_LIST] = sizeof(struct bucket) };
	size_t size = field->type == FIELD_OBJECT_LIST ? field->size : sizes[field->type];
	struct any_list list = { NULL, 0 };

	if (!json_object_is_type(array, json_type_array))
		return refuse(field, err);
	if (json_object_array_length(array) > MAX_LIST_ITEMS)
		return fail(err, "\"%s\" has more than the limit of %d items", field->key,
			    MAX_LIST_ITEMS);
	for (; list.count < json_object_array_length(array); list.count++) {
		list.items = record_grow(record, list.items, list.count, size);
		if (!read_item(record, json_object_array_get_idx(array, list.count), field,
			       (char *)list.items + list.count * size, err))
			return false;
	}
	memcpy(member, &list, sizeof(list));
	return true;
}

static bool read_member(struct record *record, json_object *value, const struct field *field,
			void *member, struct error *err)
{
	bool is_object = json_object_is_type(value, json_type_object);
	struct maybe *maybe = member;

	switch (field->type) {
	case FIELD_TEXT:
		return read_text(record, value, member) || refuse(field, err);
	case FIELD_NUMBER:
		return (maybe->known = read_number(value, &maybe->value)) || refuse(field, err);
	case FIELD_SIGNED:
		*maybe = known((uint64_t)json_object_get_int64(value));
		return json_object_is_type(value, json_type_int) || refuse(field, err);
	case FIELD_TIME:
		return (maybe->known = read_time(value, &maybe->value)) || refuse(field, err);
	case FIELD_BOOL:
	case FIELD_MARK:
		*(bool *)member = json_object_get_boolean(value);
		return json_object_is_type(value, json_type_boolean) || refuse(field, err);
	case FIELD_OBJECT:
		return is_object ? read_fields(record, value, field->fields, member, err)
				 : refuse(field, err);
	case FIELD_NUMBER_MAP:
		return (is_object && read_map(value, field, member)) || refuse(field, err);
	default:
		return read_list(record, value, field, member, err);
	}
}

/* json-c gives NULL both for a key that is absent and for one whose value is null. */
static bool read_fields(struct record *record, const json_object *object,
			const struct field *fields, char *base, struct error *err)
{
	for (const struct field *field = fields; field->key; field++) {
		json_object *value = json_object_object_get(object, field->key);

		if (value && !read_member(record, value, field, base + field->offset, err))
			return false;
	}
	return true;
}

/* The key that a record makes no sense without, if it lacks one. */
static const char *lacking(const struct record *record)
{
	if (!record_is_of_a_trace(record))
		return NULL;
	if (!record->pid.known)
		return "pid";
	if (!record->time_ns.known)
		return "time";
	if (record->type == RECORD_ATTACH && !record->description.runtime)
		return "runtime";
	if ((record->type == RECORD_PAUSE || record->type == RECORD_OPEN_PAUSE) &&
	    !record->pause.duration_ns.known)
		return "duration_ns";
	if (record->type == RECORD_SUMMARY && !record->summary.traced_ns.known)
		return "traced_ns";
	if (record->type == RECORD_SUMMARY && !record->summary.stopped_ns.known)
		return "stopped_ns";
	return NULL;
}

/* Asked first, since a later schema may give any other key a new type. */
static bool check_schema(const json_object *attach, struct error *err)
{
	uint64_t version;

	return !read_number(json_object_object_get(attach, "schema"), &version) ||
	       version <= RECORD_SCHEMA ||
	       fail(err,
		    "the log has schema %" PRIu64 ", and gctrace " GCTRACE_VERSION
		    " reads up to schema %d; use a newer gctrace",
		    version, RECORD_SCHEMA);
}

static bool read_record(const json_object *object, struct record *record, struct error *err)
{
	const struct record_schema *schema = &record_schemas[record->type];

	record->time_ns = (struct maybe){ 0 };
	return read_fields(record, object, common_fields, (char *)record, err) &&
	       read_fields(record, object, schema->fields, (char *)record + RECORD_BODY_OFFSET,
			   err) &&
	       (!lacking(record) ||
		fail(err, "this %s record has no \"%s\"", schema->type, lacking(record)));
}

json_object *json_parse_object(const char *text, size_t size, size_t *used, struct error *err)
{
	static GPrivate of_thread = G_PRIVATE_INIT((GDestroyNotify)json_tokener_free);
	json_tokener *tokener = g_private_get(&of_thread);

	if (!tokener) {
		tokener = json_tokener_new();
		json_tokener_set_flags(tokener,
				       JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
		g_private_set(&of_thread, tokener);
	}

	json_object *object = json_tokener_parse_ex(tokener, text, (int)size);
	enum json_tokener_error failure = json_tokener_get_error(tokener);

	*used = json_tokener_get_parse_end(tokener);
	json_tokener_reset(tokener);
	if (failure == json_tokener_continue || failure == json_tokener_error_parse_eof)
		fail(err, "the line ends in the middle of a record");
	else if (!object)
		fail(err, "this is not JSON (%s)", json_tokener_error_desc(failure));
	return object;
}

enum json_outcome json_read(const char *text, size_t size, size_t *used, struct record **out,
			    struct error *err)
{
	g_autoptr(json_object) object = json_parse_object(text, size, used, err);
	json_object *name = json_object_object_get(object, "type");
	enum record_type type = 0;

	if (!object)
		return JSON_MALFORMED;
	if (!json_object_is_type(name, json_type_string)) {
		fail(err, "this object has no \"type\", so it is not a record of gctrace's");
		return JSON_REFUSED;
	}
	while (strcmp(record_schemas[type].type, json_object_get_string(name)) != 0)
		if (++type == RECORD_TYPE_COUNT)
			return JSON_UNKNOWN_TYPE;
	if (type == RECORD_ATTACH && !check_schema(object, err))
		return JSON_NEWER_SCHEMA;

	g_autoptr(record_t) record = record_new(type);

	if (!read_record(object, record, err))
		return JSON_REFUSED;
	*out = g_steal_pointer(&record);
	return JSON_RECORD;
}
