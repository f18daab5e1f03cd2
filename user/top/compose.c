#include "top/compose.h"

#include "top/banner.h"
#include "top/details.h"
#include "top/messages.h"
#include "top/state.h"

#include <string.h>

/* The banner's two lines, the status line and the keys. A window that is too low has none. */
#define MARGIN_LINES 4
#define LEAST_BODY_LINES 4
#define MESSAGE_STAYS_US (5 * G_TIME_SPAN_SECOND)
#define NOTHING_FOUND "No process that can be traced was found"

/* Which part of a page is in sight. */
struct extent {
	int first;
	int count;
	int total;
};

/* Unlike end_line(), it does not wrap. The screen cuts off what is too long. */
static void next_line(const struct writer *writer)
{
	set_colour(writer, COLOUR_PLAIN);
	g_string_append_c(writer->out, '\n');
}

static int count_lines(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

static struct extent put_table(const struct writer *writer, struct view *view,
			       const GPtrArray *entries, int height)
{
	view->table = table_lay_out(entries, &view->showing, line_width(writer));

	int lines = view->table.lines, total = (int)entries->len;
	bool has_heads = height >= 2 * lines;
	int count = view->page_length = MAX(height / lines - has_heads, 1);
	int first = CLAMP(view->first_entry, view->selected - count + 1, view->selected);

	view->first_entry = first = MAX(MIN(first, total - count), 0);
	if (has_heads)
		table_put_heads(writer, &view->table, true);
	for (int i = first; i < MIN(first + count, total); i++)
		table_put_entry(writer, &view->table, entries->pdata[i], i == view->selected);
	if (!total) {
		put(writer, NOTHING_FOUND " yet; still looking.");
		next_line(writer);
	}
	return (struct extent){ first, count, total };
}

static void put_messages(const struct writer *writer)
{
	g_auto(GStrv) messages = messages_list();

	for (char **message = messages; *message; message++) {
		put(writer, "%s", *message);
		end_line(writer);
	}
	if (!*messages) {
		put(writer, "No messages.");
		end_line(writer);
	}
}

static struct extent put_scrolled(const struct writer *writer, struct view *view,
				  const struct entry *selected, int height)
{
	g_autoptr(GString) page = g_string_new(NULL);

	if (view->page == PAGE_DETAILS)
		details_put(&(struct writer){ writer->style, page }, selected, &view->showing);
	else
		put_messages(&(struct writer){ writer->style, page });

	g_auto(GStrv) lines = g_strsplit(page->str, "\n", -1);
	int total = count_lines(page->str);
	int first = view->first_line = MAX(MIN(view->first_line, total - height), 0);

	view->page_length = MAX(height - 2, 1);
	for (int i = first; i < MIN(first + height, total); i++) {
		/* The line that names the process does not scroll away. */
		bool is_title = i == first && view->page == PAGE_DETAILS && height > 1;

		g_string_append_printf(writer->out, "%s\n", lines[is_title ? 0 : i]);
	}
	return (struct extent){ first, height, total };
}

/* A new message, or else the selected entry's state if its column could not hold all of that. */
static void put_status(const struct writer *writer, const struct view *view,
		       const struct entry *selected)
{
	g_autofree char *text = NULL;

	if (view->page != PAGE_MESSAGES && messages_count() &&
	    g_get_monotonic_time() - messages_latest_us() < MESSAGE_STAYS_US) {
		g_auto(GStrv) messages = messages_list();

		text = g_strdup(*messages ? messages[g_strv_length(messages) - 1] : "");
	} else if (view->page == PAGE_TABLE && selected) {
		text = state_within(selected, INT_MAX);
		if (text_width(text) <= view->table.places[COLUMN_FINDING].width)
			return;
	}

	g_autofree char *fitted = text_fit(text ?: "", line_width(writer));

	put(writer, "%s", fitted);
}

static void put_key(const struct writer *writer, const char *key, const char *meaning)
{
	if (line_column(writer) + text_width(key) + 1 + text_width(meaning) > line_width(writer))
		return;
	set_colour(writer, COLOUR_BOLD);
	put(writer, "%s", key);
	set_colour(writer, COLOUR_PLAIN);
	put(writer, " %s  ", meaning);
}

static void put_keys(const struct writer *writer, const struct view *view)
{
	bool ascii = view->showing.ascii, is_table = view->page == PAGE_TABLE;
	g_autofree char *messages = g_strdup_printf("messages (%u)", messages_count());

	put_key(writer, "q", "quit");
	put_key(writer, is_table ? "Enter" : "Esc", is_table ? "details" : "back");
	put_key(writer, ascii ? "j k" : "↑↓", is_table ? "select" : "scroll");
	if (is_table) {
		put_key(writer, ascii ? "< >" : "←→", "sort");
		put_key(writer, "r", "reverse");
	}
	if (view->page == PAGE_MESSAGES)
		return;
	put_key(writer, "w", view->showing.recent ? "all time" : "minute");
	if (messages_count())
		put_key(writer, "m", line_width(writer) < 100 ? "messages" : messages);
}

static void put_banner(const struct writer *writer, const struct view *view,
		       const struct roster *roster, struct extent extent)
{
	g_autofree char *position =
		g_strdup_printf("%d-%d of %d", extent.first + 1,
				MIN(extent.first + extent.count, extent.total), extent.total);

	set_colour(writer, COLOUR_BOLD);
	put(writer, "gctrace top  ");
	set_colour(writer, COLOUR_PLAIN);
	banner_put_scope(writer, roster, view->showing.recent);
	if (extent.total > extent.count) {
		pad_to(writer, line_width(writer) - text_width(position), 2);
		put(writer, "%s", position);
	}
	next_line(writer);
	banner_put_alerts(writer, roster);
	next_line(writer);
}

struct frame *compose_frame(struct view *view, struct roster *roster, struct size size)
{
	const struct style style = { .width = (unsigned int)size.width, .colour = true };
	g_autoptr(GString) body = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	const struct writer to_body = { &style, body }, writer = { &style, text };
	const struct entry *selected = view_arrange(view, roster->entries);
	bool has_margins = size.height >= MARGIN_LINES + LEAST_BODY_LINES;
	int height = size.height - (has_margins ? MARGIN_LINES : 0);
	struct extent extent = view->page == PAGE_TABLE
				       ? put_table(&to_body, view, roster->entries, height)
				       : put_scrolled(&to_body, view, selected, height);

	roster->shown_serial = view->page == PAGE_DETAILS ? view->selected_serial : 0;
	if (has_margins)
		put_banner(&writer, view, roster, extent);
	g_string_append(text, body->str);
	set_colour(&writer, COLOUR_PLAIN);
	for (int line = count_lines(body->str); line < height; line++)
		next_line(&writer);
	if (has_margins) {
		put_status(&writer, view, selected);
		next_line(&writer);
		put_keys(&writer, view);
	}

	struct frame *frame = g_malloc(sizeof(*frame) + text->len + 1);

	frame->size = size;
	memcpy(frame->text, text->str, text->len + 1);
	return frame;
}

char *compose_table(struct roster *roster, const struct style *style, bool ascii)
{
	const struct showing showing = { .ascii = ascii, .sorted_by = COLUMN_FINDING };
	const struct writer writer = { style, g_string_new(NULL) };
	const struct table table = table_lay_out(roster->entries, &showing, line_width(&writer));

	columns_sort(roster->entries, &showing);
	if (roster->entries->len)
		banner_put_scope(&writer, roster, false);
	else
		put(&writer, NOTHING_FOUND ".");
	if (roster->crowded_out)
		put(&writer, "; only %d of those that ended are listed", MAX_ENDED);
	end_line(&writer);
	banner_put_alerts(&writer, roster);
	if (line_column(&writer))
		end_line(&writer);
	if (roster->entries->len)
		table_put_heads(&writer, &table, false);
	for (guint i = 0; i < roster->entries->len; i++)
		table_put_entry(&writer, &table, roster->entries->pdata[i], false);
	return g_string_free(writer.out, FALSE);
}
