#include "output/json.h"

#include "base/clock.h"
#include "output/schema.h"

#include <gctrace/translate.h>
#include <inttypes.h>
#include <string.h>

static json_object *add_fields(json_object *object, const struct field *fields, const char *base);

static json_object *rfc3339(uint64_t ns)
{
	time_t seconds = (time_t)(ns / NS_PER_S);
	char whole[32], text[48];
	struct tm utc;

	strftime(whole, sizeof(whole), "%FT%T", gmtime_r(&seconds, &utc));
	g_snprintf(text, sizeof(text), "%s.%09" PRIu64 "Z", whole, (uint64_t)(ns % NS_PER_S));
	return json_text(text);
}

static json_object *number_map(const struct field *field, const struct maybe *values)
{
	json_object *object = json_object_new_object();
	char key[GCTRANSLATE_MAX];

	for (size_t i = 0; i < field->size; i++) {
		if (!values[i].known)
			continue;
		field->key_of(key, sizeof(key), i);
		json_object_object_add(object, key, json_count(values[i].value));
	}
	return object;
}

static json_object *item(const struct field *field, const void *items, size_t i)
{
	const struct bucket *buckets = items;

	switch (field->type) {
	case FIELD_NUMBER_LIST:
		return json_count(((const uint64_t *)items)[i]);
	case FIELD_TEXT_LIST:
		return json_text(((const char *const *)items)[i]);
	case FIELD_BUCKET_LIST:
		return JSON_ARRAY(json_count(buckets[i].upper_ns), json_count(buckets[i].count));
	default:
		return add_fields(json_object_new_object(), field->fields,
				  (const char *)items + i * field->size);
	}
}

static json_object *list(const struct field *field, const void *member)
{
	json_object *array = json_object_new_array();
	struct any_list any;

	memcpy(&any, member, sizeof(any));
	for (size_t i = 0; i < any.count; i++)
		json_object_array_add(array, item(field, any.items, i));
	return array;
}

static json_object *unless_empty(const struct field *field, json_object *container)
{
	bool filled = json_object_is_type(container, json_type_array)
			      ? json_object_array_length(container) > 0
			      : json_object_object_length(container) > 0;

	if (filled || field->even_if_empty)
		return container;
	json_object_put(container);
	return NULL;
}

/* NULL for a field that is left out. */
static json_object *value_of(const struct field *field, const void *member)
{
	const struct maybe *maybe = member;

	switch (field->type) {
	case FIELD_TEXT:
		return json_text(*(const char *const *)member);
	case FIELD_NUMBER:
		return maybe->known ? json_count(maybe->value) : NULL;
	case FIELD_SIGNED:
		return maybe->known ? json_object_new_int64((int64_t)maybe->value) : NULL;
	case FIELD_TIME:
		return maybe->known ? rfc3339(maybe->value) : NULL;
	case FIELD_BOOL:
		return json_object_new_boolean(*(const bool *)member);
	case FIELD_MARK:
		return *(const bool *)member ? json_object_new_boolean(true) : NULL;
	case FIELD_OBJECT:
		return unless_empty(field,
				    add_fields(json_object_new_object(), field->fields, member));
	case FIELD_NUMBER_MAP:
		return unless_empty(field, number_map(field, member));
	default:
		return unless_empty(field, list(field, member));
	}
}

static json_object *add_fields(json_object *object, const struct field *fields, const char *base)
{
	for (const struct field *field = fields; field->key; field++)
		json_add(object, field->key, value_of(field, base + field->offset));
	return object;
}

json_object *json_body(const struct record *record)
{
	return add_fields(json_object_new_object(), record_schemas[record->type].fields,
			  (const char *)record + RECORD_BODY_OFFSET);
}

void json_line(const struct style *style G_GNUC_UNUSED, const struct record *record, GString *out)
{
	const struct record_schema *schema = &record_schemas[record->type];
	json_object *object = JSON_OBJECT({ "type", json_text(schema->type) });

	add_fields(object, common_fields, (const char *)record);
	add_fields(object, schema->fields, (const char *)record + RECORD_BODY_OFFSET);
	json_append(object, out);
	g_string_append_c(out, '\n');
}

json_object *json_findings(const struct record *summary)
{
	return add_fields(json_object_new_object(), findings_fields,
			  (const char *)&summary->summary);
}
