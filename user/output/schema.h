/* Which JSON key each member of a record has. Writing and reading both follow these tables. */
#ifndef GCTRACE_OUTPUT_SCHEMA_H
#define GCTRACE_OUTPUT_SCHEMA_H

#include "model/record.h"

enum field_type {
	FIELD_TEXT,	   /* const char * */
	FIELD_NUMBER,	   /* struct maybe */
	FIELD_SIGNED,	   /* struct maybe, of an int64_t */
	FIELD_TIME,	   /* struct maybe, as RFC 3339 */
	FIELD_BOOL,	   /* bool */
	FIELD_MARK,	   /* bool, left out when false */
	FIELD_OBJECT,	   /* a struct with `fields`, left out when empty */
	FIELD_NUMBER_MAP,  /* struct maybe[`size`] with keys from `key_of`, left out when empty */
	FIELD_OBJECT_LIST, /* LIST of structs of `size` bytes with `fields` */
	FIELD_NUMBER_LIST, /* LIST(uint64_t) */
	FIELD_TEXT_LIST,   /* LIST(const char *) */
	FIELD_BUCKET_LIST, /* LIST(struct bucket) */
};

/* A table of fields ends with one that has no key. */
struct field {
	const char *key;
	enum field_type type;
	size_t offset;
	size_t size;
	const struct field *fields;
	translate_fn key_of;
	bool even_if_empty; /* for a list or a map */
};

/* What every LIST looks like. Copy it in and out with memcpy(). */
struct any_list {
	void *items;
	size_t count;
};

struct record_schema {
	const char *type;
	const struct field *fields; /* offsets are within the record's union */
};

extern const struct field common_fields[];
/* Of a summary: just its `findings` and `unchecked`. */
extern const struct field findings_fields[];
extern const struct record_schema record_schemas[RECORD_TYPE_COUNT];

#define RECORD_BODY_OFFSET offsetof(struct record, description)

/* The key of an enum loss. */
int loss_key(char *buffer, size_t size, uint64_t loss);

#endif
