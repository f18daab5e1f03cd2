/*
 * Fills page.html in with page.css, page.js and the data. A target's names are only ever JSON
 * strings that the script sets as text, and the page's policy lets nothing else run or load.
 */
#include "report/page.h"

#include "report/page_data.h"

#include <string.h>

#define MAX_DATA_BYTES 4500000
#define MAX_WARNINGS 20

#define EMBED(symbol, file)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"user/report/" file                  \
		"\"\n.byte 0\n.popsection")

extern const char page_template[], page_style[], page_script[];
EMBED(page_template, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script, "page.js");

static uint64_t worst_ns(const struct target_report *target)
{
	const GPtrArray *worst = target->timeline->worst;

	return worst->len ? ((const struct worst_pause *)worst->pdata[0])->point.value : 0;
}

static int worst_first(gconstpointer first, gconstpointer second)
{
	uint64_t a = worst_ns(*(struct target_report *const *)first);
	uint64_t b = worst_ns(*(struct target_report *const *)second);

	return (a < b) - (a > b);
}

/* With no "<", nothing in it can end the element that holds it. */
static void append_inert(json_object *value, GString *out)
{
	g_autoptr(GString) text = g_string_new(NULL);

	json_append(value, text);
	for (const char *at = text->str; *at; at++)
		if (*at == '<')
			g_string_append(out, "\\u003c");
		else
			g_string_append_c(out, *at);
}

static void append_data(const GPtrArray *targets, const GPtrArray *warnings, GString *out)
{
	g_autoptr(GPtrArray) ranked = g_ptr_array_new();
	json_object *said = json_object_new_array();
	guint shown = 0;

	for (guint i = 0; i < MIN(warnings->len, MAX_WARNINGS); i++)
		json_object_array_add(said, page_text(warnings->pdata[i]));
	g_ptr_array_extend(ranked, (GPtrArray *)targets, NULL, NULL);
	g_ptr_array_sort(ranked, worst_first);
	g_string_append(out, "{\"warnings\":");
	append_inert(said, out);
	g_string_append(out, ",\"causes\":");
	append_inert(page_causes(), out);
	g_string_append(out, ",\"targets\":[");
	for (; shown < ranked->len; shown++) {
		size_t before = out->len;

		g_string_append(out, shown ? ",\n" : "\n");
		append_inert(page_target(ranked->pdata[shown]), out);
		if (out->len > MAX_DATA_BYTES) {
			g_string_truncate(out, before);
			break;
		}
	}
	g_string_append_printf(out, "],\"omitted\":%u}", ranked->len - shown);
}

static void append_hash(const char *text, GString *out)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[32];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, (const guchar *)text, -1);
	g_checksum_get_digest(checksum, digest, &size);

	g_autofree char *encoded = g_base64_encode(digest, size);

	g_string_append(out, encoded);
}

void page_html(const GPtrArray *targets, const GPtrArray *warnings, GString *out)
{
	/* Every second part names what goes there. */
	g_auto(GStrv) parts = g_strsplit(page_template, "@@", -1);

	for (size_t i = 0; parts[i]; i++) {
		const char *source = g_str_has_prefix(parts[i], "STYLE") ? page_style : page_script;

		if (i % 2 == 0)
			g_string_append(out, parts[i]);
		else if (!strcmp(parts[i], "DATA"))
			append_data(targets, warnings, out);
		else if (g_str_has_suffix(parts[i], "_HASH"))
			append_hash(source, out);
		else
			g_string_append(out, source);
	}
}
