/*
 * Shorthand for building and writing json-c's values. A container takes over the values that are
 * put in it. NULL stands for a value that is absent, and an object leaves such a member out.
 */
#ifndef GCTRACE_OUTPUT_JSON_VALUE_H
#define GCTRACE_OUTPUT_JSON_VALUE_H

#include <glib.h>
#include <json_object.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

struct json_member {
	const char *key; /* must outlive the object */
	json_object *value;
};

/* JSON_OBJECT({ "key", value }, ...) and JSON_ARRAY(value, ...) */
#define JSON_OBJECT(...) json_object_of((struct json_member[]){ __VA_ARGS__, { NULL, NULL } })
#define JSON_ARRAY(...) json_array_of((json_object *[]){ __VA_ARGS__, NULL })
json_object *json_object_of(const struct json_member *members);
json_object *json_array_of(json_object *const *items);

/* `key` must be new to the object, and must outlive it. */
void json_add(json_object *object, const char *key, json_object *value);
json_object *json_count(uint64_t value);
/* NULL for NULL. */
json_object *json_text(const char *text);

/* Appends the value as one line of ASCII with no newline, and releases it. */
void json_append(json_object *value, GString *out);

#endif
