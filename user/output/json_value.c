#include "output/json_value.h"

void json_add(json_object *object, const char *key, json_object *value)
{
	if (value)
		json_object_object_add_ex(object, key, value,
					  JSON_C_OBJECT_ADD_KEY_IS_NEW |
						  JSON_C_OBJECT_KEY_IS_CONSTANT);
}

json_object *json_object_of(const struct json_member *members)
{
	json_object *object = json_object_new_object();

	for (; members->key; members++)
		json_add(object, members->key, members->value);
	return object;
}

json_object *json_array_of(json_object *const *items)
{
	json_object *array = json_object_new_array();

	for (; *items; items++)
		json_object_array_add(array, *items);
	return array;
}

/* Most readers' integers are signed. Only a lying target gets near the limit. */
json_object *json_count(uint64_t value)
{
	return json_object_new_int64((int64_t)MIN(value, INT64_MAX));
}

json_object *json_text(const char *text)
{
	return text ? json_object_new_string(text) : NULL;
}

/* json-c leaves other characters as they are, and a terminal obeys some of them. */
static void append_escaped(const char *text, GString *out)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree gunichar2 *units = g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);

	for (const gunichar2 *unit = units; *unit; unit++)
		if (*unit < 0x80)
			g_string_append_c(out, (char)*unit);
		else
			g_string_append_printf(out, "\\u%04X", *unit);
}

void json_append(json_object *value, GString *out)
{
	const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (g_str_is_ascii(text))
		g_string_append(out, text);
	else
		append_escaped(text, out);
	json_object_put(value);
}
