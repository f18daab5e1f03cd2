#include "model/allocations.h"

#include "model/frames.h"

#include <string.h>

/* A row's key is its name and then its frames, with a byte between that UTF-8 does not have. */
#define SEPARATOR "\xff"
/* The keys and numbers of a row in JSON. It takes about as much in a table. */
#define ROW_BYTES 128
#define ESCAPED_BYTES 6
/* A table grows to this many times its room in a summary, and is then cut to half of that. */
#define ROOM_IN_MEMORY 8

static const struct {
	const char *others;
	size_t summary_bytes; /* together well within the 1 MiB that a line of a log may have */
} limits[] = {
	[BY_SITE] = { "[other classes]", 640 << 10 },
	[BY_THREAD] = { "[other threads]", 16 << 10 },
};

/* Each step takes the largest rows that are left, for this many eighths of the room. */
static const struct {
	size_t frames;
	size_t eighths;
} steps[] = { { ALL_FRAMES, 4 }, { 8, 2 }, { 1, 1 }, { 0, 1 } };

struct sum {
	uint64_t bytes;
	uint64_t samples;
	uint64_t largest_bytes;
	char key[];
};

struct allocation_table {
	enum allocation_key key;
	GHashTable *sums;
	size_t used_bytes;
};

struct allocation_table *allocation_table_new(enum allocation_key key)
{
	struct allocation_table *table = g_new0(struct allocation_table, 1);

	table->key = key;
	table->sums = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	return table;
}

void allocation_table_free(struct allocation_table *table)
{
	g_hash_table_unref(table->sums);
	g_free(table);
}

/* At most what a row takes in JSON. */
static size_t room_for(const char *key)
{
	size_t bytes = ROW_BYTES;

	for (; *key; key++)
		bytes += g_ascii_isprint(*key) && *key != '"' && *key != '\\' ? 1 : ESCAPED_BYTES;
	return bytes;
}

static void add_sum(struct allocation_table *table, const char *key, const struct sum *more)
{
	struct sum *sum = g_hash_table_lookup(table->sums, key);

	if (!sum) {
		sum = g_malloc0(sizeof(*sum) + strlen(key) + 1);
		memcpy(sum->key, key, strlen(key));
		g_hash_table_insert(table->sums, sum->key, sum);
		table->used_bytes += room_for(key);
	}
	sum->bytes += more->bytes;
	sum->samples += more->samples;
	sum->largest_bytes = MAX(sum->largest_bytes, more->largest_bytes);
}

/* The same under the key's innermost `frames`. */
static void add_cut(struct allocation_table *table, const char *key, size_t frames,
		    const struct sum *more)
{
	const char *end = strchr(key, *SEPARATOR);

	for (; end && frames; frames--)
		end = strchr(end + 1, *SEPARATOR);

	g_autofree char *cut =
		end ? g_strdup_printf("%.*s" SEPARATOR FRAMES_CUT, (int)(end - key), key) : NULL;

	add_sum(table, cut ?: key, more);
}

static int largest_first(gconstpointer first, gconstpointer second)
{
	const struct sum *a = first, *b = second;

	return (a->bytes < b->bytes) - (a->bytes > b->bytes) ?: strcmp(a->key, b->key);
}

static GList *in_order(const struct allocation_table *table)
{
	return g_list_sort(g_hash_table_get_values(table->sums), largest_first);
}

/* Adds the sums of `from` to `into` while that stays within `room`. Returns the rest, cut. */
static struct allocation_table *take_largest(struct allocation_table *into,
					     const struct allocation_table *from, size_t room,
					     size_t frames_of_the_rest)
{
	struct allocation_table *rest = allocation_table_new(from->key);
	g_autoptr(GList) sums = in_order(from);

	for (const GList *item = sums; item; item = item->next) {
		const struct sum *sum = item->data;

		if (!rest->used_bytes && into->used_bytes + room_for(sum->key) <= room)
			add_sum(into, sum->key, sum);
		else
			add_cut(rest, sum->key, frames_of_the_rest, sum);
	}
	return rest;
}

/* A copy that takes about `room` at most. */
static struct allocation_table *fitted(const struct allocation_table *table, size_t room)
{
	struct allocation_table *copy = allocation_table_new(table->key);
	g_autoptr(allocation_table_t) rest = NULL;
	size_t eighths = table->used_bytes <= room ? 8 : 0;

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
		g_autoptr(allocation_table_t) before = rest;

		eighths += steps[i].eighths;
		rest = take_largest(copy, before ?: table, room / 8 * eighths,
				    steps[MIN(i + 1, G_N_ELEMENTS(steps) - 1)].frames);
	}

	g_autoptr(GList) others = g_hash_table_get_values(rest->sums);

	for (const GList *item = others; item; item = item->next)
		add_sum(copy, limits[table->key].others, item->data);
	return copy;
}

void allocation_table_add(struct allocation_table *table, const struct allocation *row,
			  size_t frames)
{
	size_t room = ROOM_IN_MEMORY * limits[table->key].summary_bytes;
	g_autoptr(GString) key = g_string_new(table->key == BY_SITE ? row->class : row->thread);

	if (!key->len)
		g_string_assign(key, "[unknown]");
	for (size_t i = 0; table->key == BY_SITE && i < row->stack.count; i++)
		g_string_append(g_string_append(key, SEPARATOR), row->stack.items[i]);
	add_cut(table, key->str, frames,
		&(struct sum){ row->bytes.value, row->samples.value, row->largest_bytes.value });
	if (table->used_bytes <= room)
		return;

	g_autoptr(allocation_table_t) smaller = fitted(table, room / 2);
	struct allocation_table full = *table;

	*table = *smaller;
	*smaller = full;
}

allocation_list_t allocation_table_rows(const struct allocation_table *table, struct record *record)
{
	g_autoptr(allocation_table_t) shown = fitted(table, limits[table->key].summary_bytes);
	g_autoptr(GList) sums = in_order(shown);
	allocation_list_t rows = { 0 };

	for (const GList *item = sums; item; item = item->next) {
		const struct sum *sum = item->data;
		struct allocation *row = RECORD_APPEND(record, rows);
		char *parts = record_keep(record, g_strdup(sum->key));

		*(table->key == BY_SITE ? &row->class : &row->thread) = strsep(&parts, SEPARATOR);
		while (parts)
			*RECORD_APPEND(record, row->stack) = strsep(&parts, SEPARATOR);
		row->bytes = known(sum->bytes);
		row->samples = known(sum->samples);
		row->largest_bytes = unless_zero(sum->largest_bytes);
	}
	return rows;
}

static allocation_list_t merged(enum allocation_key key, const allocation_list_t *a,
				const allocation_list_t *b, size_t frames, struct record *record)
{
	g_autoptr(allocation_table_t) table = allocation_table_new(key);

	for (size_t i = 0; i < a->count + b->count; i++)
		allocation_table_add(table, i < a->count ? &a->items[i] : &b->items[i - a->count],
				     frames);
	return allocation_table_rows(table, record);
}

allocation_list_t allocations_by_frames(const allocation_list_t *sites, size_t frames,
					struct record *record)
{
	return merged(BY_SITE, sites, &(allocation_list_t){ 0 }, frames, record);
}

struct allocation allocations_total(const allocation_list_t *rows)
{
	struct allocation total = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		add_up(&total.bytes, rows->items[i].bytes);
		add_up(&total.samples, rows->items[i].samples);
	}
	return total;
}

void allocations_add_caveat(struct record *summary, const char *text)
{
	struct allocations *all = &summary->summary.allocations;

	for (size_t i = 0; i < all->caveats.count; i++)
		if (!strcmp(all->caveats.items[i], text))
			return;
	*RECORD_APPEND(summary, all->caveats) = record_text(summary, text);
}

void allocations_merge(struct record *summary, const struct allocations *a,
		       const struct allocations *b)
{
	struct allocations *sum = &summary->summary.allocations;

	sum->sites = merged(BY_SITE, &a->sites, &b->sites, ALL_FRAMES, summary);
	sum->threads = merged(BY_THREAD, &a->threads, &b->threads, ALL_FRAMES, summary);
	sum->unsampled_bytes = a->unsampled_bytes;
	add_up(&sum->unsampled_bytes, b->unsampled_bytes);
	for (size_t i = 0; i < a->caveats.count; i++)
		allocations_add_caveat(summary, a->caveats.items[i]);
	for (size_t i = 0; i < b->caveats.count; i++)
		allocations_add_caveat(summary, b->caveats.items[i]);
}

/* False if a row has shrunk, as it does when it is merged into another. */
static bool subtract_rows(enum allocation_key key, const allocation_list_t *later,
			  const allocation_list_t *earlier, size_t frames, struct record *record,
			  allocation_list_t *out)
{
	g_autoptr(allocation_table_t) table = allocation_table_new(key);
	g_autoptr(allocation_table_t) gone = allocation_table_new(key);

	for (size_t i = 0; i < later->count; i++)
		allocation_table_add(table, &later->items[i], frames);
	for (size_t i = 0; i < earlier->count; i++)
		allocation_table_add(gone, &earlier->items[i], frames);

	g_autoptr(GList) olds = g_hash_table_get_values(gone->sums);

	for (const GList *item = olds; item; item = item->next) {
		const struct sum *old = item->data;
		struct sum *sum = g_hash_table_lookup(table->sums, old->key);

		if (!sum || sum->bytes < old->bytes || sum->samples < old->samples)
			return false;
		sum->bytes -= old->bytes;
		sum->samples -= old->samples;
		if (sum->largest_bytes <= old->largest_bytes)
			sum->largest_bytes = 0;
		if (!sum->bytes)
			g_hash_table_remove(table->sums, old->key);
	}
	*out = allocation_table_rows(table, record);
	return true;
}

void allocations_subtract(struct record *summary, const struct allocations *later,
			  const struct allocations *earlier)
{
	struct allocations *out = &summary->summary.allocations;
	uint64_t unsampled = later->unsampled_bytes.value;

	for (size_t i = 0; later->unsampled_bytes.known && i < G_N_ELEMENTS(steps); i++) {
		if (!subtract_rows(BY_SITE, &later->sites, &earlier->sites, steps[i].frames,
				   summary, &out->sites))
			continue;
		subtract_rows(BY_THREAD, &later->threads, &earlier->threads, 0, summary,
			      &out->threads);
		out->unsampled_bytes =
			known(unsampled - MIN(unsampled, earlier->unsampled_bytes.value));
		for (size_t j = 0; j < later->caveats.count; j++)
			allocations_add_caveat(summary, later->caveats.items[j]);
		return;
	}
}
