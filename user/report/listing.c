#include "report/listing.h"

#include "base/file.h"
#include "output/json.h"
#include "report/json_read.h"
#include "report/spool.h"

#include <inttypes.h>
#include <stdlib.h>

/* An event is a size and that many bytes of JSON lines. */
struct place {
	uint64_t time_ns;
	uint64_t offset;
};

struct listing {
	struct output output;
	uint64_t slower_than_ns;
	FILE *spool;
	uint64_t spooled_bytes;
	GArray *places;
	GHashTable *targets;
	GHashTable *slow_cycles; /* the collections that go on after a listed pause of theirs */
	GString *lines;
	guint next;
	GPtrArray *records;
};

static char *cycle_key(const struct record *record, struct maybe domain, uint64_t gc_id)
{
	return g_strdup_printf("%" PRIu64 " %" PRIu64 " %" PRIu64, record->target.value,
			       domain.value, gc_id);
}

/* Whether a collection is listed is known only when all pauses have come. */
static bool may_be_listed(const struct listing *listing, const struct record *record)
{
	switch (record->type) {
	case RECORD_ATTACH:
	case RECORD_SUMMARY:
		return false;
	case RECORD_PAUSE:
	case RECORD_OPEN_PAUSE:
		return record->pause.duration_ns.value >= listing->slower_than_ns;
	case RECORD_COLLECTION:
		return !record->collection.joined;
	case RECORD_STALL:
		return record->stall.duration_ns.value >= listing->slower_than_ns;
	case RECORD_COMPILE:
		return record->compile.duration_ns.value >= listing->slower_than_ns;
	case RECORD_DETACH:
		return true;
	default:
		return !listing->slower_than_ns;
	}
}

static void add_collections(struct listing *listing, const struct record *record)
{
	const struct pause *pause = &record->pause;

	for (size_t i = 0; i < pause->collections.count; i++)
		json_line(NULL, record_of_collection(pause->collections.items[i]), listing->lines);
	if (!listing->slower_than_ns || pause->collections.count == pause->gc_ids.count)
		return;
	for (size_t i = 0; i < pause->gc_ids.count; i++)
		g_hash_table_add(listing->slow_cycles,
				 cycle_key(record, pause->domain, pause->gc_ids.items[i]));
}

static void listing_write(struct output *output, const struct record *record)
{
	struct listing *listing = (struct listing *)output;
	struct place place = { record->time_ns.value, listing->spooled_bytes };
	GString *lines = listing->lines;

	if (!may_be_listed(listing, record))
		return;
	g_string_truncate(lines, 0);
	if (record->type == RECORD_PAUSE)
		add_collections(listing, record);
	json_line(NULL, record, lines);
	fwrite(&lines->len, sizeof(lines->len), 1, listing->spool);
	fwrite(lines->str, 1, lines->len, listing->spool);
	listing->spooled_bytes += sizeof(lines->len) + lines->len;
	g_array_append_val(listing->places, place);
	if (record->type != RECORD_DETACH &&
	    (record->type != RECORD_COLLECTION || !listing->slower_than_ns))
		g_hash_table_add(listing->targets, GSIZE_TO_POINTER(record->target.value));
}

struct listing *listing_new(uint64_t slower_than_ns, struct error *err)
{
	FILE *spool = spool_open("the events", err);

	if (!spool)
		return NULL;

	struct listing listing = {
		.output = { listing_write, output_needs_no_flush, output_needs_no_close },
		.slower_than_ns = slower_than_ns,
		.spool = spool,
		.places = g_array_new(FALSE, FALSE, sizeof(struct place)),
		.targets = g_hash_table_new(NULL, NULL),
		.slow_cycles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.lines = g_string_new(NULL),
		.records = records_new(),
	};

	return g_memdup2(&listing, sizeof(listing));
}

void listing_free(struct listing *listing)
{
	fclose(listing->spool);
	g_array_unref(listing->places);
	g_hash_table_unref(listing->targets);
	g_hash_table_unref(listing->slow_cycles);
	g_string_free(listing->lines, TRUE);
	g_ptr_array_unref(listing->records);
	g_free(listing);
}

struct output *listing_output(struct listing *listing)
{
	return &listing->output;
}

static int time_order(gconstpointer first, gconstpointer second)
{
	const struct place *a = first, *b = second;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

bool listing_sort(struct listing *listing, struct error *err)
{
	g_array_sort(listing->places, time_order);
	return spool_finish(listing->spool, err);
}

bool listing_has_target(const struct listing *listing, uint64_t target)
{
	return g_hash_table_contains(listing->targets, GSIZE_TO_POINTER(target));
}

static void read_event(struct listing *listing, const struct place *place)
{
	int fd = fileno(listing->spool);
	GString *lines = listing->lines;
	struct record *record;
	gsize size;

	if (!file_read(fd, place->offset, &size, sizeof(size)) ||
	    !file_read(fd, place->offset + sizeof(size), g_string_set_size(lines, size)->str, size))
		g_error("cannot read back a temporary file");
	for (size_t at = 0, used; at < size; at += used + (lines->str[at + used] == '\n')) {
		if (json_read(lines->str + at, size - at, &used, &record, NULL) != JSON_RECORD)
			g_error("a temporary file has changed");
		g_ptr_array_add(listing->records, record);
	}
}

static bool is_listed(const struct listing *listing, const struct record *record)
{
	if (record->type != RECORD_COLLECTION || !listing->slower_than_ns)
		return true;

	g_autofree char *key =
		cycle_key(record, record->collection.domain, record->collection.gc_id.value);

	return g_hash_table_contains(listing->slow_cycles, key);
}

const GPtrArray *listing_next(struct listing *listing)
{
	GPtrArray *records = listing->records;

	while (listing->next < listing->places->len) {
		g_ptr_array_set_size(records, 0);
		read_event(listing, &g_array_index(listing->places, struct place, listing->next++));

		struct record *last = records->pdata[records->len - 1];

		for (guint i = 0; i + 1 < records->len; i++) {
			struct collection *collection =
				&((struct record *)records->pdata[i])->collection;

			collection->joined = true;
			*RECORD_APPEND(last, last->pause.collections) = collection;
		}
		if (is_listed(listing, last))
			return records;
	}
	return NULL;
}
