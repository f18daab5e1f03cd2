#include "report/page/packed.h"

#include <string.h>
#include <zlib.h>

json_object *packed_bytes(const void *bytes, size_t size)
{
	uLongf deflated_size = compressBound(size);
	g_autofree Bytef *deflated = g_malloc(deflated_size);

	/* With that much room, it fails only for lack of memory. */
	if (compress(deflated, &deflated_size, bytes, size) != Z_OK)
		g_error("out of memory");

	g_autofree char *text = g_base64_encode(deflated, deflated_size);

	return json_text(text);
}

json_object *packed_json(json_object *value)
{
	g_autoptr(GString) text = g_string_new(NULL);

	json_append(value, text);
	return packed_bytes(text->str, text->len);
}

void append_inert(json_object *value, GString *out)
{
	size_t start = out->len;

	json_append(value, out);
	if (!memchr(out->str + start, '<', out->len - start))
		return;

	g_autofree char *text = g_strdup(out->str + start);

	g_string_truncate(out, start);
	for (const char *at = text; *at; at++)
		if (*at == '<')
			g_string_append(out, "\\u003c");
		else
			g_string_append_c(out, *at);
}

size_t inert_size(json_object *value)
{
	g_autoptr(GString) text = g_string_new(NULL);

	append_inert(json_object_get(value), text);
	return text->len;
}
