#include "report/log_records.h"

#include "report/json_read.h"
#include "report/seen.h"

#include <inttypes.h>
#include <string.h>

/* Input that has had no record after so many bad lines is taken to be no log. */
#define MAX_SKIPPED_BEFORE_RECORD 100000
/* journald's LineMax: it splits a longer line, and journalctl's text shows no sign of that. */
#define JOURNAL_LINE_BYTES (48 << 10)
#define MESSAGE_START "gctrace: "

static bool has_brace(const char *text, size_t size)
{
	return memchr(text, '{', size) || memchr(text, '}', size);
}

struct record *log_records_parse_ahead(const struct log_line *line)
{
	const char *start = memchr(line->text, '{', line->size);
	size_t before = start ? (size_t)(start - line->text) : 0, used;
	g_autoptr(record_t) record = NULL;

	if (!start || line->is_partial || line->size > LOG_MAX_LINE_BYTES ||
	    has_brace(line->text, before) ||
	    json_read(start, line->size - before, &used, &record, NULL) != JSON_RECORD ||
	    has_brace(start + used, line->size - before - used))
		return NULL;
	return g_steal_pointer(&record);
}

static bool fail_at(const struct log_reader *reader, uint64_t line, struct error *err)
{
	return fail_in(err, "%s:%" PRIu64, reader->name, line);
}

static bool hand_on(struct log_reader *reader, struct record *record, struct error *err)
{
	reader->records++;
	return reader->take(record, reader, err) || fail_at(reader, reader->line, err);
}

static void skip(struct log_reader *reader, uint64_t line, const char *cause)
{
	struct log_skip *last = reader->skip_count ? &reader->skips[reader->skip_count - 1] : NULL;

	if (line == reader->last_skipped_line)
		return;
	reader->skipped_lines++;
	reader->last_skipped_line = line;
	if (last && last->last_line + 1 == line) {
		last->last_line = line;
	} else if (reader->skip_count < LOG_MAX_SKIPS_LISTED) {
		last = &reader->skips[reader->skip_count++];
		last->first_line = last->last_line = line;
		fail(&last->cause, "%s", cause);
	}
}

/* What a search of one line came to. */
struct search {
	bool found; /* a record, of a known type or not */
	bool damaged;
	bool is_cut; /* its first object runs to its end */
	struct error cause;
};

/* A record may begin at any brace, as when a new run has appended to a line that was cut. */
static bool search_line(struct log_reader *reader, const char *text, size_t size,
			struct search *search, struct error *err)
{
	const char *at = text, *end = text + size;
	bool has_stray_end = false;

	for (const char *start; (start = memchr(at, '{', (size_t)(end - at)));) {
		struct record *record = NULL;
		struct error cause;
		size_t used;
		enum json_outcome outcome =
			json_read(start, (size_t)(end - start), &used, &record, &cause);

		if (outcome == JSON_NEWER_SCHEMA)
			return fail(err, "%s:%" PRIu64 ": %s", reader->name, reader->line,
				    cause.text);
		if (record && !hand_on(reader, record, err))
			return false;
		if (outcome == JSON_RECORD || outcome == JSON_UNKNOWN_TYPE) {
			search->found = true;
		} else if (!search->damaged) {
			search->damaged = true;
			search->is_cut = outcome == JSON_MALFORMED && start + used == end;
			search->cause = cause;
		}
		has_stray_end |= has_brace(at, (size_t)(start - at));
		at = start + (outcome == JSON_MALFORMED ? 1 : used);
	}
	search->damaged |= has_stray_end || has_brace(at, (size_t)(end - at));
	return true;
}

static bool take_text(struct log_reader *reader, const char *text, size_t size, uint64_t line,
		      enum line_end end, struct error *err)
{
	struct search search = { .found = false };
	bool after_records = reader->records > 0;

	if (size > LOG_MAX_LINE_BYTES) {
		skip(reader, line, log_line_guess(text, size, after_records));
		return true;
	}
	if (!search_line(reader, text, size, &search, err))
		return false;
	if (search.found ? !search.damaged : log_line_is_harmless(text, size))
		return true;
	reader->cut = end != LINE_ENDED && (search.is_cut || end == LINE_AT_GZIP_CUT);
	if (end == LINE_AT_GZIP_CUT)
		return true;
	if (reader->cut)
		skip(reader, line, "the last line is cut, and left out");
	else if (search.found)
		skip(reader, line, "part of the line is no whole record; the rest is used");
	else
		skip(reader, line, log_line_guess(text, size, after_records) ?: search.cause.text);
	return true;
}

static void add_part(struct log_reader *reader, struct split_line *split, const char *text,
		     size_t size)
{
	if (!split->text) {
		split->text = g_string_new(NULL);
		split->line = reader->line;
	}
	if (split->text->len <= LOG_MAX_LINE_BYTES)
		g_string_append_len(split->text, text, (gssize)size);
}

static bool take_parts(struct log_reader *reader, struct split_line *split, enum line_end end,
		       struct error *err)
{
	g_autoptr(GString) text = split->text;
	uint64_t line = split->line;

	*split = (struct split_line){ 0 };
	return !text || take_text(reader, text->str, text->len, line, end, err);
}

/* If a line that is not wrapped was split all the same, keeps its part and returns true. */
static bool keep_unmarked_part(struct log_reader *reader, struct split_line *split,
			       const char *text, size_t size)
{
	const char *start = split->text ? text : memchr(text, '{', size);
	size_t length = start ? size - (size_t)(start - text) : 0;

	if (length == JOURNAL_LINE_BYTES) {
		split->prefix_bytes += size - length;
		add_part(reader, split, start, length);
		return true;
	}

	/* With 2>&1 on a full pipe, a message lands inside a long record. */
	const char *message =
		start ? memmem(start, length, MESSAGE_START, strlen(MESSAGE_START)) : NULL;

	if (!message || text[size - 1] == '}')
		return false;
	add_part(reader, split, text, (size_t)(message - text));
	return true;
}

static bool take_unparsed(struct log_reader *reader, const struct log_line *line, enum line_end end,
			  struct error *err)
{
	struct split_line *split = &reader->splits[line->is_stderr];
	size_t prefix_bytes = MIN(split->prefix_bytes, line->size);
	const char *text = line->text + prefix_bytes;
	size_t size = line->size - prefix_bytes;

	if (!line->is_wrapped && end == LINE_ENDED && keep_unmarked_part(reader, split, text, size))
		return true;
	if (!line->is_partial && !split->text)
		return take_text(reader, text, size, reader->line, end, err);
	add_part(reader, split, text, size);
	return line->is_partial || take_parts(reader, split, end, err);
}

static bool fail_as_no_log(const struct log_reader *reader, struct error *err)
{
	fail(err, "%s", reader->skips[0].cause.text);
	return fail_at(reader, reader->skips[0].first_line, err);
}

bool log_records_take_line(struct log_reader *reader, const struct log_line *line,
			   struct record *parsed, enum line_end end, struct error *err)
{
	g_autoptr(record_t) record = parsed;

	reader->line++;
	if (!(record ? take_parts(reader, &reader->splits[line->is_stderr], LINE_ENDED, err) &&
			       hand_on(reader, g_steal_pointer(&record), err)
		     : take_unparsed(reader, line, end, err)))
		return false;
	if (end == LINE_AT_GZIP_CUT) {
		reader->cut = true;
		skip(reader, reader->line,
		     "the gzip data is cut here, and the rest of it is missing");
	}
	if (reader->records || reader->skipped_lines < MAX_SKIPPED_BEFORE_RECORD)
		return true;

	g_autofree char *first = g_strdup(reader->skips[0].cause.text);

	fail(&reader->skips[0].cause, "%s (and no record came in the next %d lines)", first,
	     MAX_SKIPPED_BEFORE_RECORD);
	return fail_as_no_log(reader, err);
}

bool log_records_finish(struct log_reader *reader, bool ok, struct error *err)
{
	for (size_t i = 0; i < G_N_ELEMENTS(reader->splits); i++) {
		struct split_line *split = &reader->splits[i];

		ok = ok && take_parts(reader, split, LINE_AT_END_OF_LOG, err);
		if (split->text)
			g_string_free(g_steal_pointer(&split->text), TRUE);
	}
	/* A file that ends in its first record is as good as an empty one, as in a rotated set. */
	return ok && (reader->records || reader->skipped_lines <= reader->cut ||
		      fail_as_no_log(reader, err));
}

#define WARN(...) g_ptr_array_add(warnings, g_strdup_printf(__VA_ARGS__))

static void warn_of_skips(const struct log_reader *reader, GPtrArray *warnings)
{
	uint64_t unlisted = reader->skipped_lines;

	for (const struct log_skip *each = reader->skips; each < reader->skips + reader->skip_count;
	     each++) {
		if (each->first_line == each->last_line)
			WARN("%s:%" PRIu64 ": %s", reader->name, each->first_line,
			     each->cause.text);
		else
			WARN("%s:%" PRIu64 "-%" PRIu64 ": %s", reader->name, each->first_line,
			     each->last_line, each->cause.text);
		unlisted -= each->last_line - each->first_line + 1;
	}
	if (unlisted)
		WARN("%s: skipped %" PRIu64 " bad lines: those above, and %" PRIu64
		     " more up to line %" PRIu64,
		     reader->name, reader->skipped_lines, unlisted, reader->last_skipped_line);
	else if (reader->skipped_lines > reader->cut)
		WARN("%s: skipped %" PRIu64 " bad line%s", reader->name, reader->skipped_lines,
		     reader->skipped_lines == 1 ? "" : "s");
}

void log_reader_warn(const struct log_reader *reader, GPtrArray *warnings)
{
	warn_of_skips(reader, warnings);
	if (!reader->records && !reader->skipped_lines)
		WARN("%s holds no records", reader->name);
	if (reader->repeated)
		WARN("%s repeats %" PRIu64 " record%s; each is counted once", reader->name,
		     reader->repeated, reader->repeated == 1 ? "" : "s");
	if (reader->unremembered)
		WARN("%s has %" PRIu64 " records past the limit of %d; if they are repeated, they "
		     "are counted again",
		     reader->name, reader->unremembered, SEEN_MAX_RECORDS);
}
