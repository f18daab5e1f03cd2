/*
 * Fills web/page.html in with the style, the scripts and the data. A target's names are only ever
 * JSON strings that the script sets as text, and the page's policy lets nothing else run or load.
 */
#include "report/page/page.h"

#include "base/embed.h"
#include "report/page/data.h"
#include "report/page/packed.h"

#include <string.h>

#define MAX_PAGE_BYTES 4980000

/* page.mk makes the bundles. */
extern const char page_template[], page_style[], page_script[];
EMBED(page_template, "user/report/page/web/page.html");
EMBED(page_style, PAGE_BUILD "/bundle.css");
EMBED(page_script, PAGE_BUILD "/bundle.js");

struct page {
	struct output output;
	struct timeline timeline;
};

static void page_write(struct output *output, const struct record *record)
{
	timeline_add(&((struct page *)output)->timeline, record);
}

struct page *page_new(void)
{
	struct page *page = g_new0(struct page, 1);

	page->output = (struct output){ page_write, output_needs_no_flush, output_needs_no_close };
	timeline_init(&page->timeline);
	return page;
}

void page_free(struct page *page)
{
	timeline_clear(&page->timeline);
	g_free(page);
}

struct output *page_output(struct page *page)
{
	return &page->output;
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

void page_html(struct page *page, const GPtrArray *targets, const GPtrArray *comparisons,
	       const GPtrArray *warnings, GString *out)
{
	/* Every second part names what goes there. */
	g_auto(GStrv) parts = g_strsplit(page_template, "@@", -1);
	size_t room =
		MAX_PAGE_BYTES - strlen(page_template) - strlen(page_style) - strlen(page_script);

	for (size_t i = 0; parts[i]; i++) {
		const char *source = g_str_has_prefix(parts[i], "STYLE") ? page_style : page_script;

		if (i % 2 == 0)
			g_string_append(out, parts[i]);
		else if (!strcmp(parts[i], "DATA"))
			append_inert(
				page_data(&page->timeline, targets, comparisons, warnings, room),
				out);
		else if (g_str_has_suffix(parts[i], "_HASH"))
			append_hash(source, out);
		else
			g_string_append(out, source);
	}
}
