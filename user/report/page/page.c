/*
 * Fills page.html in with page.css, page.js and the data. A target's names are only ever JSON
 * strings that the script sets as text, and the page's policy lets nothing else run or load.
 */
#include "report/page/page.h"

#include "report/page/page_data.h"

#include <inttypes.h>
#include <string.h>

#define MAX_DATA_BYTES 4500000
#define MAX_WARNINGS 20

#define EMBED(symbol, file)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"user/report/page/" file             \
		"\"\n.byte 0\n.popsection")

extern const char page_template[], page_style[], page_script[];
EMBED(page_template, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script, "page.js");

struct page {
	struct output output;
	GHashTable *timelines; /* by "pid target" */
};

static struct timeline *timeline_of(struct page *page, uint64_t pid, uint64_t id)
{
	g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu64, pid, id);

	if (!g_hash_table_contains(page->timelines, key))
		g_hash_table_insert(page->timelines, g_strdup(key), timeline_new());
	return g_hash_table_lookup(page->timelines, key);
}

static void page_write(struct output *output, const struct record *record)
{
	struct page *page = (struct page *)output;
	struct timeline *timeline = timeline_of(page, record->pid.value, record->target.value);

	timeline_add(timeline, record, g_hash_table_size(page->timelines));
}

static bool page_flush(struct output *output G_GNUC_UNUSED)
{
	return true;
}

static int page_close(struct output *output G_GNUC_UNUSED)
{
	return 0;
}

struct page *page_new(void)
{
	struct page *page = g_new0(struct page, 1);

	page->output = (struct output){ page_write, page_flush, page_close };
	page->timelines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)timeline_free);
	return page;
}

void page_free(struct page *page)
{
	g_hash_table_unref(page->timelines);
	g_free(page);
}

struct output *page_output(struct page *page)
{
	return &page->output;
}

static uint64_t worst_ns(struct page *page, const struct target_report *target)
{
	const GPtrArray *worst = timeline_of(page, target->pid, target->id)->worst;

	return worst->len ? ((const struct worst_pause *)worst->pdata[0])->point.value : 0;
}

static int worst_first(gconstpointer first, gconstpointer second, gpointer page)
{
	uint64_t a = worst_ns(page, *(struct target_report *const *)first);
	uint64_t b = worst_ns(page, *(struct target_report *const *)second);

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

static void append_data(struct page *page, const GPtrArray *targets, const GPtrArray *warnings,
			GString *out)
{
	g_autoptr(GPtrArray) ranked = g_ptr_array_new();
	json_object *said = json_object_new_array();
	guint shown = 0;

	for (guint i = 0; i < MIN(warnings->len, MAX_WARNINGS); i++)
		json_object_array_add(said, page_text(warnings->pdata[i]));
	g_ptr_array_extend(ranked, (GPtrArray *)targets, NULL, NULL);
	g_ptr_array_sort_with_data(ranked, worst_first, page);
	g_string_append(out, "{\"warnings\":");
	append_inert(said, out);
	g_string_append(out, ",\"causes\":");
	append_inert(page_causes(), out);
	g_string_append(out, ",\"targets\":[");
	for (; shown < ranked->len; shown++) {
		const struct target_report *target = ranked->pdata[shown];
		struct timeline *timeline = timeline_of(page, target->pid, target->id);
		size_t before = out->len;

		if (target->unended)
			timeline_add(timeline, target->unended, ranked->len);
		timeline_close(timeline, ranked->len);
		g_string_append(out, shown ? ",\n" : "\n");
		append_inert(page_target(target, timeline), out);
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

void page_html(struct page *page, const GPtrArray *targets, const GPtrArray *warnings, GString *out)
{
	/* Every second part names what goes there. */
	g_auto(GStrv) parts = g_strsplit(page_template, "@@", -1);

	for (size_t i = 0; parts[i]; i++) {
		const char *source = g_str_has_prefix(parts[i], "STYLE") ? page_style : page_script;

		if (i % 2 == 0)
			g_string_append(out, parts[i]);
		else if (!strcmp(parts[i], "DATA"))
			append_data(page, targets, warnings, out);
		else if (g_str_has_suffix(parts[i], "_HASH"))
			append_hash(source, out);
		else
			g_string_append(out, source);
	}
}
