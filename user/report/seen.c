/* Sorted arrays, as a GHashTable would take three to six times the memory. */
#include "report/seen.h"

#include "output/schema.h"

#include <string.h>

#define BUCKETS 4096
#define GROWTH 16 /* items */

struct item {
	uint8_t bytes[6];
};

/* Part of a hash chooses the bucket, and another part is the item. */
struct hash_bucket {
	struct item *items;
	size_t count;
};

struct seen {
	struct hash_bucket buckets[BUCKETS];
	size_t count;
	GChecksum *checksum;
	GString *values;
};

struct seen *seen_new(void)
{
	struct seen *seen = g_new0(struct seen, 1);

	seen->checksum = g_checksum_new(G_CHECKSUM_MD5);
	seen->values = g_string_new(NULL);
	return seen;
}

void seen_free(struct seen *seen)
{
	for (size_t i = 0; i < BUCKETS; i++)
		g_free(seen->buckets[i].items);
	g_checksum_free(seen->checksum);
	g_string_free(seen->values, TRUE);
	g_free(seen);
}

static void append_values(GString *out, const struct field *fields, const char *base)
{
	for (const struct field *field = fields; field->key; field++) {
		const void *member = base + field->offset;
		const struct maybe *maybe = member;

		if (field->type == FIELD_TEXT && *(const char *const *)member)
			g_string_append(out, *(const char *const *)member);
		else if ((field->type == FIELD_NUMBER || field->type == FIELD_TIME) && maybe->known)
			g_string_append_len(out, (const char *)&maybe->value, sizeof(maybe->value));
		else if (field->type == FIELD_BOOL || field->type == FIELD_MARK)
			g_string_append_c(out, *(const bool *)member);
		g_string_append_c(out, '\0');
	}
}

static struct hash_bucket *hash(struct seen *seen, const struct record *record, struct item *item)
{
	const struct record_schema *schema = &record_schemas[record->type];
	uint8_t digest[16];
	gsize size = sizeof(digest);

	g_string_assign(seen->values, schema->type);
	append_values(seen->values, common_fields, (const char *)record);
	append_values(seen->values, schema->fields, (const char *)record + RECORD_BODY_OFFSET);
	g_checksum_reset(seen->checksum);
	g_checksum_update(seen->checksum, (const guchar *)seen->values->str,
			  (gssize)seen->values->len);
	g_checksum_get_digest(seen->checksum, digest, &size);
	memcpy(item, digest + 2, sizeof(*item));
	return &seen->buckets[(digest[0] << 8 | digest[1]) % BUCKETS];
}

enum seen_outcome seen_add(struct seen *seen, const struct record *record)
{
	struct item item;
	struct hash_bucket *bucket = hash(seen, record, &item);
	size_t low = 0;

	for (size_t high = bucket->count; low < high;) {
		size_t middle = (low + high) / 2;
		int order = memcmp(&bucket->items[middle], &item, sizeof(item));

		if (!order)
			return SEEN_BEFORE;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (seen->count == SEEN_MAX_RECORDS)
		return SEEN_NO_ROOM;
	if (bucket->count % GROWTH == 0)
		bucket->items = g_renew(struct item, bucket->items, bucket->count + GROWTH);
	memmove(&bucket->items[low + 1], &bucket->items[low], (bucket->count - low) * sizeof(item));
	bucket->items[low] = item;
	bucket->count++;
	seen->count++;
	return SEEN_NEW;
}
