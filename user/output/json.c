#include "output/json.h"

#include "base/clock.h"
#include "output/schema.h"

#include <gctrace/translate.h>
#include <inttypes.h>
#include <string.h>

static json_t *add_fields(json_t *object, const struct field *fields, const char *base);

/* Jansson's integers are signed. Only a lying target gets near the limit. */
json_t *json_count(uint64_t value)
{
	return json_integer((json_int_t)MIN(value, INT64_MAX));
}

static json_t *rfc3339(uint64_t ns)
{
	time_t seconds = (time_t)(ns / NS_PER_S);
	char text[32];
	struct tm utc;

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &utc));
	return json_sprintf("%s.%09" PRIu64 "Z", text, (uint64_t)(ns % NS_PER_S));
}

static json_t *number_map(const struct field *field, const struct maybe *values)
{
	json_t *object = json_object();
	char key[GCTRANSLATE_MAX];

	for (size_t i = 0; i < field->size; i++) {
		if (!values[i].known)
			continue;
		field->key_of(key, sizeof(key), i);
		json_object_set_new(object, key, json_count(values[i].value));
	}
	return object;
}

static json_t *item(const struct field *field, const void *items, size_t i)
{
	const struct bucket *buckets = items;

	switch (field->type) {
	case FIELD_NUMBER_LIST:
		return json_count(((const uint64_t *)items)[i]);
	case FIELD_TEXT_LIST:
		return json_string(((const char *const *)items)[i]);
	case FIELD_BUCKET_LIST:
		return json_pack("[oo]", json_count(buckets[i].upper_ns),
				 json_count(buckets[i].count));
	default:
		return add_fields(json_object(), field->fields,
				  (const char *)items + i * field->size);
	}
}

static json_t *list(const struct field *field, const void *member)
{
	json_t *array = json_array();
	struct any_list any;

	memcpy(&any, member, sizeof(any));
	for (size_t i = 0; i < any.count; i++)
		json_array_append_new(array, item(field, any.items, i));
	return array;
}

static json_t *unless_empty(const struct field *field, json_t *container)
{
	if (field->even_if_empty || json_array_size(container) || json_object_size(container))
		return container;
	json_decref(container);
	return NULL;
}

/* NULL for a field that is left out. */
static json_t *value_of(const struct field *field, const void *member)
{
	const struct maybe *maybe = member;

	switch (field->type) {
	case FIELD_TEXT:
		return json_string(*(const char *const *)member);
	case FIELD_NUMBER:
		return maybe->known ? json_count(maybe->value) : NULL;
	case FIELD_TIME:
		return maybe->known ? rfc3339(maybe->value) : NULL;
	case FIELD_BOOL:
		return json_boolean(*(const bool *)member);
	case FIELD_MARK:
		return *(const bool *)member ? json_true() : NULL;
	case FIELD_OBJECT:
		return unless_empty(field, add_fields(json_object(), field->fields, member));
	case FIELD_NUMBER_MAP:
		return unless_empty(field, number_map(field, member));
	default:
		return unless_empty(field, list(field, member));
	}
}

static json_t *add_fields(json_t *object, const struct field *fields, const char *base)
{
	for (const struct field *field = fields; field->key; field++) {
		json_t *value = value_of(field, base + field->offset);

		if (value)
			json_object_set_new_nocheck(object, field->key, value);
	}
	return object;
}

static int append(const char *bytes, size_t size, void *out)
{
	g_string_append_len(out, bytes, (gssize)size);
	return 0;
}

void json_append(json_t *value, GString *out)
{
	json_dump_callback(value, append, out, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
	json_decref(value);
}

json_t *json_body(const struct record *record)
{
	return add_fields(json_object(), record_schemas[record->type].fields,
			  (const char *)record + RECORD_BODY_OFFSET);
}

void json_line(const struct style *style G_GNUC_UNUSED, const struct record *record, GString *out)
{
	const struct record_schema *schema = &record_schemas[record->type];
	json_t *object = json_pack("{ss}", "type", schema->type);

	add_fields(object, common_fields, (const char *)record);
	add_fields(object, schema->fields, (const char *)record + RECORD_BODY_OFFSET);
	json_append(object, out);
	g_string_append_c(out, '\n');
}
