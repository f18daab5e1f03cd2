#include "runtime/hotspot/symbol_text.h"

#include <string.h>

static bool is_surrogate(const uint8_t *bytes, uint8_t half)
{
	return bytes[0] == 0xed && (bytes[1] & 0xf0) == half;
}

/* The JVM keeps a surrogate pair as six bytes. */
bool symbol_append(const struct symbol_bytes *symbol, GString *out)
{
	size_t length = MIN(symbol->length, MAX_SYMBOL_BYTES);

	if (!length || memchr(symbol->bytes, 0, length))
		return false;
	for (const uint8_t *at = symbol->bytes; at < symbol->bytes + length; at++) {
		if (is_surrogate(at, 0xa0) && is_surrogate(at + 3, 0xb0)) {
			gunichar high = (at[1] & 0xfU) << 6 | (at[2] & 0x3fU);
			gunichar low = (at[4] & 0xfU) << 6 | (at[5] & 0x3fU);

			g_string_append_unichar(out, 0x10000 + (high << 10 | low));
			at += 5;
		} else if (!memcmp(at, "+0x", 3)) { /* a hidden class's suffix */
			g_string_append_c(out, '/');
		} else {
			g_string_append_c(out, *at == '/' ? '.' : (char)*at);
		}
	}
	if (symbol->length > length)
		g_string_append(out, "...");
	return true;
}

/* Turns the descriptor of an array's element into its name. */
static bool name_element(GString *text)
{
	static const char *const primitives[] = { "Zboolean", "Bbyte", "Cchar",	 "Sshort",
						  "Iint",     "Jlong", "Ffloat", "Ddouble" };

	for (size_t i = 0; text->len == 1 && i < G_N_ELEMENTS(primitives); i++) {
		if (*text->str == *primitives[i]) {
			g_string_assign(text, primitives[i] + 1);
			return true;
		}
	}
	if (*text->str != 'L')
		return false;
	g_string_erase(text, 0, 1);
	g_string_truncate(text, text->len - g_str_has_suffix(text->str, ";"));
	return text->len > 0;
}

char *symbol_class_name(const struct symbol_bytes *symbol)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!symbol_append(symbol, text))
		return NULL;

	size_t dimensions = strspn(text->str, "[");

	if (dimensions && !name_element(g_string_erase(text, 0, (gssize)dimensions)))
		return NULL;
	while (dimensions--)
		g_string_append(text, "[]");
	return g_utf8_make_valid(text->str, -1);
}
