/*
 * Parsing is most of a report's time, so several threads each parse a batch of lines, and then take
 * turns to hand their records on in order. A record so stays in one CPU's cache and one malloc
 * arena. A line that is not simply one record is left for its turn.
 */
#include "report/log_reader.h"

#include "base/clock.h"
#include "base/thread.h"
#include "report/json_read.h"
#include "report/log_text.h"
#include "report/skim.h"

#include <inttypes.h>
#include <string.h>

#define MAX_THREADS 4
#define NEAR_NS (60 * NS_PER_S)
/* Input that goes on this long with no newline may never have one, as /dev/zero has not. */
#define MAX_DROPPED_BYTES (256 << 20)

struct parsed {
	struct log_line line;
	struct record *record; /* or NULL */
	enum line_end end;
	struct skimmed guess; /* zero unless it was skimmed */
};

static void parsed_clear(gpointer data)
{
	struct parsed *parsed = data;

	log_line_clear(&parsed->line);
	record_free(parsed->record);
}

/* `last_end` is that of what follows the last newline. A gzip cut has a line even if empty. */
static void split_lines(const char *text, size_t size, enum line_end last_end, GArray *lines)
{
	for (const char *newline = text; newline;) {
		newline = memchr(text, '\n', size);

		size_t length = newline ? (size_t)(newline - text) : size;

		if (!newline && !length && last_end != LINE_AT_GZIP_CUT)
			return;

		struct parsed parsed = { .line = log_line_unwrap(text, length),
					 .end = newline ? LINE_ENDED : last_end };

		g_array_append_val(lines, parsed);
		text += length + !!newline;
		size -= length + !!newline;
	}
}

/* Parses the lines that seem to be the earliest and the latest, and returns the time they span. */
static struct range parse_extremes(GArray *lines)
{
	struct parsed *all = (struct parsed *)lines->data, *ends[2] = { NULL, NULL };
	struct range span = NO_TIME;

	for (struct parsed *each = all; each < all + lines->len; each++) {
		if (!skim_line(&each->line, &each->guess))
			continue;
		if (!ends[0] || each->guess.span.since_ns < ends[0]->guess.span.since_ns)
			ends[0] = each;
		if (!ends[1] || each->guess.span.until_ns > ends[1]->guess.span.until_ns)
			ends[1] = each;
	}
	for (size_t i = 0; ends[0] && i < G_N_ELEMENTS(ends); i++) {
		ends[i]->record = ends[i]->record ?: log_records_parse_ahead(&ends[i]->line);
		if (ends[i]->record && record_is_of_a_trace(ends[i]->record))
			range_include(&span, range_of(ends[i]->record));
	}
	return span;
}

/*
 * A pause is cut short by its own time alone, so that a repeat of it is known. A collection is
 * needed whole if its pause is, which follows it: so none is cut short in lines that come near the
 * range, or after their last pause.
 */
static void parse_heads(GArray *lines, struct range wanted)
{
	struct parsed *all = (struct parsed *)lines->data;
	bool comes_near = false;
	guint last_pause = 0;

	wanted.since_ns -= MIN(wanted.since_ns, NEAR_NS);
	wanted.until_ns += MIN(UINT64_MAX - wanted.until_ns, NEAR_NS);
	for (guint i = 0; i < lines->len; i++) {
		if (!skim_line(&all[i].line, &all[i].guess) || !all[i].guess.head)
			continue;
		if (range_meets(wanted, all[i].guess.span)) {
			comes_near = true;
		} else if (all[i].guess.is_pause) {
			all[i].record = skim_parse_head(&all[i].guess);
			last_pause = i;
		}
	}
	for (guint i = 0; !comes_near && i < last_pause; i++)
		if (all[i].guess.head && !all[i].guess.is_pause)
			all[i].record = skim_parse_head(&all[i].guess);
}

static void parse_lines(const struct log_reader *reader, GArray *lines)
{
	struct range span = reader->skims && lines->len ? parse_extremes(lines) : NO_TIME;

	if (reader->wanted && !reader->skims)
		parse_heads(lines, *reader->wanted);
	for (guint i = 0; i < lines->len; i++) {
		struct parsed *parsed = &g_array_index(lines, struct parsed, i);

		if (parsed->record)
			continue;
		if (parsed->guess.span.until_ns && range_contains(span, parsed->guess.span))
			parsed->line.size = 0;
		else
			parsed->record = log_records_parse_ahead(&parsed->line);
	}
}

static bool hand_on(struct log_reader *reader, GArray *lines, struct error *err)
{
	for (guint i = 0; i < lines->len; i++) {
		struct parsed *parsed = &g_array_index(lines, struct parsed, i);

		if (!log_records_take_line(reader, &parsed->line, g_steal_pointer(&parsed->record),
					   parsed->end, err))
			return false;
	}
	return true;
}

/* What the threads that read one file share. */
struct shared_reading {
	GMutex reading;
	struct log_text *source;
	enum text_outcome outcome; /* of the last read */
	struct error failure;	   /* of that */
	bool endless;
	GString *pending; /* the start of a line */
	uint64_t batches_read;

	GMutex handing;
	GCond turn_changed;
	uint64_t batches_handed;
	struct log_reader *reader;
	struct error *err;
	gint failed; /* atomic */
};

struct batch {
	GString *text;
	enum line_end last_end;
	uint64_t turn;
};

/* Reads up to a newline or a break in the text. Returns how many of the pending bytes that is. */
static size_t read_lines(struct shared_reading *shared)
{
	GString *pending = shared->pending;

	for (size_t dropped = 0; dropped < MAX_DROPPED_BYTES;) {
		size_t had = pending->len;

		shared->outcome = log_text_read(shared->source, pending, &shared->failure);
		if (shared->outcome != TEXT_MORE)
			return pending->len;

		const char *newline = memrchr(pending->str + had, '\n', pending->len - had);

		if (newline)
			return (size_t)(newline + 1 - pending->str);
		/* Enough is kept of a line that is too long for it still to be so. */
		if (had > 2 * LOG_MAX_LINE_BYTES) {
			dropped += pending->len - had;
			g_string_truncate(pending, had);
		}
	}
	shared->outcome = TEXT_FAILED;
	shared->endless = true;
	return 0;
}

/* Gets some lines and their turn, or returns false at the end. */
static bool next_batch(struct shared_reading *shared, struct batch *batch)
{
	HOLD(&shared->reading);

	if (shared->outcome == TEXT_END || shared->outcome == TEXT_FAILED ||
	    g_atomic_int_get(&shared->failed))
		return false;

	size_t size = read_lines(shared);

	g_string_append_len(g_string_truncate(batch->text, 0), shared->pending->str, (gssize)size);
	g_string_erase(shared->pending, 0, (gssize)size);
	batch->last_end = shared->outcome == TEXT_GZIP_CUT ? LINE_AT_GZIP_CUT : LINE_AT_END_OF_LOG;
	batch->turn = shared->batches_read++;
	return true;
}

static void hand_on_in_turn(struct shared_reading *shared, uint64_t turn, GArray *lines)
{
	HOLD(&shared->handing);

	while (shared->batches_handed != turn)
		g_cond_wait(&shared->turn_changed, &shared->handing);
	if (!g_atomic_int_get(&shared->failed) && !hand_on(shared->reader, lines, shared->err))
		g_atomic_int_set(&shared->failed, true);
	shared->batches_handed++;
	g_cond_broadcast(&shared->turn_changed);
}

static gpointer read_batches(gpointer data)
{
	struct shared_reading *shared = data;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct parsed));

	g_array_set_clear_func(lines, parsed_clear);
	for (struct batch batch = { .text = text }; next_batch(shared, &batch);) {
		split_lines(text->str, text->len, batch.last_end, lines);
		parse_lines(shared->reader, lines);
		hand_on_in_turn(shared, batch.turn, lines);
		g_array_set_size(lines, 0);
	}
	return NULL;
}

static void read_in_threads(struct shared_reading *shared)
{
	GThread *others[MAX_THREADS] = { NULL };

	g_mutex_init(&shared->reading);
	g_mutex_init(&shared->handing);
	g_cond_init(&shared->turn_changed);
	for (guint i = 1; i < MIN(g_get_num_processors(), MAX_THREADS); i++)
		others[i] = g_thread_try_new("report", read_batches, shared, NULL);
	read_batches(shared);
	for (guint i = 1; i < MAX_THREADS; i++)
		if (others[i])
			g_thread_join(others[i]);
	g_cond_clear(&shared->turn_changed);
	g_mutex_clear(&shared->handing);
	g_mutex_clear(&shared->reading);
}

bool log_read_fd(struct log_reader *reader, int fd, struct error *err)
{
	g_autoptr(log_text_t) source = log_text_new(fd, reader->copy);
	g_autoptr(GString) pending = g_string_new(NULL);
	struct shared_reading shared = {
		.source = source, .pending = pending, .reader = reader, .err = err
	};

	read_in_threads(&shared);

	bool ok = !shared.failed;

	if (ok && shared.endless)
		ok = fail(err,
			  "%s:%" PRIu64
			  ": the line is longer than the limit of 1 MB, and may never end",
			  reader->name, reader->line + 1);
	else if (ok && shared.outcome == TEXT_FAILED)
		ok = fail(err, "%s: %s", reader->name, shared.failure.text);
	return log_records_finish(reader, ok, err);
}
