/*
 * A line is parsed twice. The first pass finds its type, and so its table; in gctrace's own lines
 * it ends at the first key. The second stores each value as the parser comes to it.
 */
#include "report/json_read.h"

#include "base/printable.h"
#include "output/schema.h"
#include "report/json_scalar.h"

#include <gctrace/translate.h>
#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* The tables nest less deeply, and what they do not describe takes no frame. */
#define MAX_FRAMES 8
#define FIRST_LIST_ITEMS 16 /* a power of two, as record_grow() expects */
#define MAX_LIST_ITEMS 16384

enum token {
	TOKEN_NULL,
	TOKEN_BOOL,
	TOKEN_NUMBER,
	TOKEN_TEXT,
	TOKEN_OBJECT,
	TOKEN_ARRAY,
};

enum container {
	IN_OBJECT,
	IN_MAP,
	IN_LIST,
	IN_BUCKET,
};

struct frame {
	enum container container;
	const struct field *field;  /* that it is the value of */
	const struct field *fields; /* of an object */
	char *base;
	size_t next; /* the likeliest key, or the half of a bucket */
};

struct reading {
	struct error *err;
	struct record *record;
	char *texts; /* room for the strings, which are no longer than in the line */
	struct frame frames[MAX_FRAMES];
	size_t depth;
	size_t skipping; /* open containers that no table describes */
	/* What the last key named; NULL if it is unknown. */
	const struct field *field;
	char *member;
};

/* What the first pass fills in. */
struct heading {
	const char *type;
	struct maybe schema;
};

static const struct field heading_fields[] = {
	{ .key = "type", .type = FIELD_TEXT, .offset = offsetof(struct heading, type) },
	{ .key = "schema", .type = FIELD_NUMBER, .offset = offsetof(struct heading, schema) },
	{ 0 },
};

static bool spells(const char *name, const char *text, size_t size)
{
	return size && *name == *text && strlen(name) == size && !memcmp(name, text, size);
}

static bool refuse(struct reading *reading, const struct field *field)
{
	static const char *const wanted[] = {
		[FIELD_TEXT] = "a string",
		[FIELD_NUMBER] = "a whole number from 0 to 2^63 - 1",
		[FIELD_TIME] = "a time such as 2026-01-31T14:02:11.482Z",
		[FIELD_BOOL] = "true or false",
		[FIELD_MARK] = "true or false",
		[FIELD_OBJECT] = "an object",
		[FIELD_NUMBER_MAP] = "an object of whole numbers",
		[FIELD_OBJECT_LIST] = "a list of objects",
		[FIELD_NUMBER_LIST] = "a list of whole numbers",
		[FIELD_TEXT_LIST] = "a list of strings",
		[FIELD_BUCKET_LIST] = "a list of [upper_ns, count]",
	};

	return fail(reading->err, "\"%s\" must be %s", field->key, wanted[field->type]);
}

static bool enter(struct reading *reading, enum container container, const struct field *field,
		  void *base)
{
	g_assert(reading->depth < MAX_FRAMES);
	reading->frames[reading->depth++] =
		(struct frame){ container, field, field->fields, base, 0 };
	return true;
}

static bool store_text(struct reading *reading, void *member, const char *text, size_t size)
{
	unsigned char bits = 0;

	for (size_t i = 0; i < size; i++)
		bits |= (unsigned char)text[i];
	if (bits & 0x80 || !reading->texts) {
		*(const char **)member = record_keep(reading->record, valid_text(text, size));
		return true;
	}
	*(const char **)member = memcpy(reading->texts, text, size);
	reading->texts[size] = '\0';
	reading->texts += size + 1;
	return true;
}

static bool store_member(struct reading *reading, enum token token, const char *text, size_t size)
{
	const struct field *field = reading->field;
	struct maybe *maybe = (struct maybe *)reading->member;

	switch (field->type) {
	case FIELD_TEXT:
		return token == TOKEN_TEXT && store_text(reading, reading->member, text, size);
	case FIELD_NUMBER:
		return maybe->known = token == TOKEN_NUMBER &&
				      json_whole_number(text, size, &maybe->value);
	case FIELD_TIME:
		return maybe->known =
			       token == TOKEN_TEXT && json_time_ns(text, size, &maybe->value);
	case FIELD_BOOL:
	case FIELD_MARK:
		*(bool *)reading->member = size != 0;
		return token == TOKEN_BOOL;
	case FIELD_OBJECT:
		return token == TOKEN_OBJECT && enter(reading, IN_OBJECT, field, reading->member);
	case FIELD_NUMBER_MAP:
		return token == TOKEN_OBJECT && enter(reading, IN_MAP, field, reading->member);
	default:
		return token == TOKEN_ARRAY && enter(reading, IN_LIST, field, reading->member);
	}
}

static void *append(struct reading *reading, void *member, size_t item_size)
{
	struct any_list list;

	memcpy(&list, member, sizeof(list));
	if (!list.count)
		list.items = record_keep(reading->record, g_malloc_n(FIRST_LIST_ITEMS, item_size));
	else if (list.count >= FIRST_LIST_ITEMS)
		list.items = record_grow(reading->record, list.items, list.count, item_size);
	list.count++;
	memcpy(member, &list, sizeof(list));
	return memset((char *)list.items + (list.count - 1) * item_size, 0, item_size);
}

static bool store_item(struct reading *reading, const struct frame *frame, enum token token,
		       const char *text, size_t size)
{
	const struct field *field = frame->field;

	switch (field->type) {
	case FIELD_NUMBER_LIST:
		return token == TOKEN_NUMBER &&
		       json_whole_number(text, size,
					 append(reading, frame->base, sizeof(uint64_t)));
	case FIELD_TEXT_LIST:
		return token == TOKEN_TEXT &&
		       store_text(reading, append(reading, frame->base, sizeof(char *)), text,
				  size);
	case FIELD_BUCKET_LIST:
		return token == TOKEN_ARRAY &&
		       enter(reading, IN_BUCKET, field,
			     append(reading, frame->base, sizeof(struct bucket)));
	default:
		return token == TOKEN_OBJECT &&
		       enter(reading, IN_OBJECT, field, append(reading, frame->base, field->size));
	}
}

static bool store_half(struct frame *frame, enum token token, const char *text, size_t size)
{
	struct bucket *bucket = (struct bucket *)frame->base;

	return token == TOKEN_NUMBER && frame->next < 2 &&
	       json_whole_number(text, size, frame->next++ ? &bucket->count : &bucket->upper_ns);
}

/* A boolean's value is `size`. */
static int on_value(struct reading *reading, enum token token, const char *text, size_t size)
{
	if (!reading->depth) {
		reading->depth = 1;
		return token == TOKEN_OBJECT ||
		       fail(reading->err, "this is not a JSON object%s",
			    token == TOKEN_ARRAY ? "; `jq -c '.[]'` turns an array into lines"
						 : "");
	}

	struct frame *frame = &reading->frames[reading->depth - 1];
	bool keyed = frame->container == IN_OBJECT || frame->container == IN_MAP;
	struct maybe *maybe = (struct maybe *)reading->member;

	if (reading->skipping || (keyed && (!reading->field || token == TOKEN_NULL))) {
		reading->skipping += token == TOKEN_OBJECT || token == TOKEN_ARRAY;
		return true;
	}
	switch (frame->container) {
	case IN_OBJECT:
		return store_member(reading, token, text, size) || refuse(reading, reading->field);
	case IN_MAP:
		maybe->known =
			token == TOKEN_NUMBER && json_whole_number(text, size, &maybe->value);
		return maybe->known || refuse(reading, frame->field);
	case IN_LIST:
		if (++frame->next > MAX_LIST_ITEMS)
			return fail(reading->err, "\"%s\" has more than the limit of %d items",
				    frame->field->key, MAX_LIST_ITEMS);
		return store_item(reading, frame, token, text, size) ||
		       refuse(reading, frame->field);
	default:
		return store_half(frame, token, text, size) || refuse(reading, frame->field);
	}
}

/* Keys mostly come in the table's order, so the search begins where the last one ended. */
static const struct field *find_field(const struct field *fields, size_t *next, const char *key,
				      size_t size)
{
	size_t i = *next;

	do {
		if (!fields[i].key) {
			i = 0;
		} else if (spells(fields[i].key, key, size)) {
			*next = i + 1;
			return &fields[i];
		} else {
			i++;
		}
	} while (i != *next);
	return NULL;
}

/* A map's keys as a table, made once and kept for good. */
static const struct field *fields_of_map(const struct field *map)
{
	static GHashTable *tables;
	static GMutex mutex;
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);

	if (!tables)
		tables = g_hash_table_new(NULL, NULL);

	struct field *fields = g_hash_table_lookup(tables, map);
	char key[GCTRANSLATE_MAX];

	if (fields)
		return fields;
	fields = g_new0(struct field, map->size + 1);
	for (size_t i = 0; i < map->size; i++) {
		map->key_of(key, sizeof(key), i);
		fields[i] =
			(struct field){ .key = g_strdup(key), .offset = i * sizeof(struct maybe) };
	}
	g_hash_table_insert(tables, (gpointer)map, fields);
	return fields;
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
	struct reading *reading = context;
	struct frame *frame = &reading->frames[reading->depth - 1];
	const char *key = (const char *)bytes;
	char *base = frame->base;
	size_t first = 0;

	if (reading->skipping)
		return true;
	if (!frame->fields)
		frame->fields = fields_of_map(frame->field);
	reading->field = NULL;
	if (reading->depth == 1 && base == (char *)reading->record + RECORD_BODY_OFFSET)
		reading->field = find_field(common_fields, &first, key, size);
	if (reading->field)
		base = (char *)reading->record;
	else
		reading->field = find_field(frame->fields, &frame->next, key, size);
	if (reading->field)
		reading->member = base + reading->field->offset;
	return true;
}

static int on_end(void *context)
{
	struct reading *reading = context;
	const struct frame *frame = &reading->frames[reading->depth - 1];

	if (reading->skipping) {
		reading->skipping--;
		return true;
	}
	reading->depth--;
	return frame->container != IN_BUCKET || frame->next == 2 || refuse(reading, frame->field);
}

static int on_null(void *context)
{
	return on_value(context, TOKEN_NULL, "", 0);
}

static int on_bool(void *context, int value)
{
	return on_value(context, TOKEN_BOOL, "", value != 0);
}

static int on_number(void *context, const char *text, size_t size)
{
	return on_value(context, TOKEN_NUMBER, text, size);
}

static int on_object(void *context)
{
	return on_value(context, TOKEN_OBJECT, "", 0);
}

static int on_array(void *context)
{
	return on_value(context, TOKEN_ARRAY, "", 0);
}

static int on_text(void *context, const unsigned char *text, size_t size)
{
	struct reading *reading = context;
	bool is_type = reading->depth && !reading->skipping && reading->field == heading_fields;

	if (!on_value(reading, TOKEN_TEXT, (const char *)text, size))
		return false;
	/* The first pass stops here, with no error, unless there is a schema to find. */
	return !is_type || spells(record_schemas[RECORD_ATTACH].type, (const char *)text, size);
}

/* The outcome is JSON_RECORD if nothing was wrong. `record` keeps what is stored at `base`. */
static enum json_outcome parse(const char *line, size_t size, struct record *record,
			       const struct field *fields, void *base, struct error *err)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_boolean = on_bool,
		.yajl_number = on_number,
		.yajl_string = on_text,
		.yajl_start_map = on_object,
		.yajl_map_key = on_key,
		.yajl_end_map = on_end,
		.yajl_start_array = on_array,
		.yajl_end_array = on_end,
	};
	struct reading reading = { .err = err,
				   .record = record,
				   .frames = { { IN_OBJECT, NULL, fields, base, 0 } } };
	yajl_handle parser = yajl_alloc(&callbacks, NULL, &reading);
	yajl_status status;

	*err->text = '\0';
	if (fields != heading_fields)
		reading.texts = record_keep(record, g_malloc(size));
	/* Strings are made valid as they are stored. */
	yajl_config(parser, yajl_dont_validate_strings, 1);
	status = yajl_parse(parser, (const unsigned char *)line, size);

	bool cut = status == yajl_status_ok && reading.depth;

	if (status == yajl_status_ok && !cut)
		status = yajl_complete_parse(parser);
	if (cut) {
		fail(err, "the line ends in the middle of a record");
	} else if (status == yajl_status_error) {
		unsigned char *text = yajl_get_error(parser, 0, NULL, 0);

		fail(err, "this is not JSON (%s)", g_strchomp((char *)text));
		yajl_free_error(parser, text);
	}
	yajl_free(parser);
	if (cut)
		return JSON_CUT;
	return *err->text ? JSON_REFUSED : JSON_RECORD;
}

/* The key that a record makes no sense without, if it lacks one. */
static const char *lacking(const struct record *record)
{
	if (!record_is_of_a_trace(record))
		return NULL;
	if (!record->pid.known)
		return "pid";
	if (!record->time_ns.known)
		return "time";
	if (record->type == RECORD_ATTACH && !record->description.runtime)
		return "runtime";
	if (record->type == RECORD_PAUSE && !record->pause.duration_ns.known)
		return "duration_ns";
	if (record->type == RECORD_SUMMARY && !record->summary.traced_ns.known)
		return "traced_ns";
	if (record->type == RECORD_SUMMARY && !record->summary.stopped_ns.known)
		return "stopped_ns";
	return NULL;
}

static enum json_outcome read_body(const char *line, size_t size, struct record *record,
				   struct error *err)
{
	static const struct field no_fields[] = { { 0 } };
	struct heading heading = { 0 };
	enum json_outcome outcome = parse(line, size, record, heading_fields, &heading, err);

	if (outcome != JSON_RECORD)
		return outcome;
	if (!heading.type) {
		fail(err, "this object has no \"type\", so it is not a record of gctrace's");
		return JSON_REFUSED;
	}
	while (record->type < RECORD_TYPE_COUNT &&
	       strcmp(record_schemas[record->type].type, heading.type) != 0)
		record->type++;
	if (record->type == RECORD_ATTACH && heading.schema.value > RECORD_SCHEMA) {
		fail(err,
		     "the log has schema %" PRIu64 ", and gctrace " GCTRACE_VERSION
		     " reads up to schema %d; use a newer gctrace",
		     heading.schema.value, RECORD_SCHEMA);
		return JSON_REFUSED;
	}
	if (record->type == RECORD_TYPE_COUNT) {
		outcome = parse(line, size, record, no_fields, NULL, err);
		return outcome == JSON_RECORD ? JSON_UNKNOWN_TYPE : outcome;
	}
	outcome = parse(line, size, record, record_schemas[record->type].fields,
			(char *)record + RECORD_BODY_OFFSET, err);
	if (outcome != JSON_RECORD || !lacking(record))
		return outcome;
	fail(err, "this %s record has no \"%s\"", heading.type, lacking(record));
	return JSON_REFUSED;
}

enum json_outcome json_read(const char *line, size_t size, struct record **out, struct error *err)
{
	g_autoptr(record_t) record = record_new(0);
	struct error why;

	record->time_ns = (struct maybe){ 0 };

	enum json_outcome outcome = read_body(line, size, record, &why);

	if (outcome == JSON_RECORD)
		*out = g_steal_pointer(&record);
	else if (outcome != JSON_UNKNOWN_TYPE)
		fail(err, "%s", why.text);
	return outcome;
}
