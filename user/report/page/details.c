#include "report/page/details.h"

#include "report/page/packed.h"

#include <string.h>

/* For the sake of memory. It is about 8,000 pauses of G1, and deflates to half a page. */
#define KEPT_BYTES (10 << 20)
#define MAX_BYTES (11 << 20)
/* More than descriptions ever shrink by, so that no time goes into what cannot fit. */
#define MAX_COMPRESSION 20
/* The page inflates a whole chunk to show one event. */
#define CHUNK_BYTES 100000

struct detail {
	struct sample event;
	enum event_kind kind;
	uint32_t rank; /* among its target's of that kind, from the longest */
	uint32_t row;
	uint32_t size;
	char text[];
};

struct details {
	GPtrArray *all;
	size_t bytes;
	GArray *dropped_ns; /* the longest that was, for each target and kind */
};

struct details *details_new(void)
{
	struct details *details = g_new0(struct details, 1);

	details->all = g_ptr_array_new_with_free_func(g_free);
	details->dropped_ns = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	return details;
}

void details_free(struct details *details)
{
	g_ptr_array_unref(details->all);
	g_array_unref(details->dropped_ns);
	g_free(details);
}

static guint group_of(enum event_kind kind, const struct sample *event)
{
	return event->target * EVENT_KINDS + kind;
}

#define DETAIL(pointer) (*(const struct detail *const *)(pointer))

static int longest_first(gconstpointer first, gconstpointer second)
{
	uint64_t a = DETAIL(first)->event.value, b = DETAIL(second)->event.value;

	return (a < b) - (a > b);
}

static int by_rank(gconstpointer first, gconstpointer second)
{
	return (DETAIL(first)->rank > DETAIL(second)->rank) -
	       (DETAIL(first)->rank < DETAIL(second)->rank);
}

static int by_row(gconstpointer first, gconstpointer second)
{
	return (DETAIL(first)->row > DETAIL(second)->row) -
	       (DETAIL(first)->row < DETAIL(second)->row);
}

/* Puts each group's longest first, then each one's second longest, and so on. */
static void rank(struct details *details)
{
	g_autofree uint32_t *counts = g_new0(uint32_t, details->dropped_ns->len);

	g_ptr_array_sort(details->all, longest_first);
	for (guint i = 0; i < details->all->len; i++) {
		struct detail *detail = details->all->pdata[i];

		detail->rank = counts[group_of(detail->kind, &detail->event)]++;
	}
	g_ptr_array_sort(details->all, by_rank);
}

/* They are ranked. */
static void keep_within(struct details *details, size_t bytes)
{
	while (details->bytes > bytes) {
		const struct detail *last = details->all->pdata[details->all->len - 1];
		uint64_t *dropped_ns = &g_array_index(details->dropped_ns, uint64_t,
						      group_of(last->kind, &last->event));

		*dropped_ns = MAX(*dropped_ns, last->event.value);
		details->bytes -= last->size;
		g_ptr_array_set_size(details->all, (gint)details->all->len - 1);
	}
}

bool details_want(const struct details *details, enum event_kind kind, const struct sample *event)
{
	guint group = group_of(kind, event);
	uint64_t dropped_ns = group < details->dropped_ns->len
				      ? g_array_index(details->dropped_ns, uint64_t, group)
				      : 0;

	return !dropped_ns || event->value > dropped_ns;
}

void details_add(struct details *details, enum event_kind kind, const struct sample *event,
		 json_object *description)
{
	g_autoptr(GString) text = g_string_new(NULL);

	json_append(description, text);

	size_t size = sizeof(struct detail) + text->len + 1;
	struct detail *detail = g_malloc(size);

	*detail = (struct detail){ .event = *event, .kind = kind, .size = (uint32_t)size };
	memcpy(detail->text, text->str, text->len + 1);
	g_ptr_array_add(details->all, detail);
	g_array_set_size(details->dropped_ns,
			 MAX(details->dropped_ns->len, group_of(kind, event) + 1));
	details->bytes += size;
	if (details->bytes > MAX_BYTES) {
		rank(details);
		keep_within(details, KEPT_BYTES);
	}
}

/* Drops those that have no row. */
static void find_rows(struct details *details, const struct series *series, const int *places)
{
	for (guint i = details->all->len; i-- > 0;) {
		struct detail *detail = details->all->pdata[i];
		struct sample event = detail->event;
		int place = places[event.target];

		event.target = (uint16_t)place;

		gssize row = place < 0 ? -1 : series_find(&series[detail->kind], &event);

		detail->row = (uint32_t)row;
		if (row < 0) {
			details->bytes -= detail->size;
			g_ptr_array_remove_index_fast(details->all, i);
		}
	}
}

static json_object *chunks_json(const struct details *details, enum event_kind kind)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	g_autoptr(GString) text = g_string_new(NULL);
	json_object *chunks = json_object_new_array();

	for (guint i = 0; i < details->all->len; i++)
		if (((const struct detail *)details->all->pdata[i])->kind == kind)
			g_ptr_array_add(sorted, details->all->pdata[i]);
	g_ptr_array_sort(sorted, by_row);
	for (guint i = 0; i < sorted->len;) {
		uint32_t first_row = ((const struct detail *)sorted->pdata[i])->row;

		for (g_string_truncate(text, 0); i < sorted->len && text->len < CHUNK_BYTES; i++) {
			const struct detail *detail = sorted->pdata[i];

			g_string_append_printf(text, "%c\"%u\":%s", text->len ? ',' : '{',
					       detail->row - first_row, detail->text);
		}
		g_string_append_c(text, '}');
		json_object_array_add(chunks, JSON_ARRAY(json_count(first_row),
							 packed_bytes(text->str, text->len)));
	}
	return chunks;
}

json_object *details_json(struct details *details, const struct series series[EVENT_KINDS],
			  const int *places, size_t room)
{
	find_rows(details, series, places);
	rank(details);
	keep_within(details, room * MAX_COMPRESSION);
	for (;;) {
		g_autoptr(json_object) kinds = json_object_new_array();

		for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
			json_object_array_add(kinds, chunks_json(details, kind));

		size_t size = inert_size(kinds);

		if (size <= room || !details->all->len)
			return g_steal_pointer(&kinds);
		keep_within(details,
			    (size_t)(0.97 * (double)details->bytes * (double)room / (double)size));
	}
}
