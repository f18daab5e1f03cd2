/*
 * Parsing is most of a report's time, so several threads each parse a batch of lines, and then take
 * turns to hand their records on in order. A record so stays in one CPU's cache and one malloc
 * arena. A batch with a bad line is read again in its turn, when the line's number is known.
 */
#include "report/log_reader.h"

#include "base/thread.h"
#include "report/json_read.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK_BYTES (64 << 10)
#define MAX_THREADS 4
#define BOM "\xef\xbb\xbf"

static bool starts(const char *line, size_t size, const char *with)
{
	return size >= strlen(with) && !memcmp(line, with, strlen(with));
}

/* What a line that is no record may be instead, and what to do about it. */
static const char *guess_content(const struct log_reader *reader, const char *line, size_t size)
{
	static const char utf16[] = "this is UTF-16, as a Windows shell saves it; pipe it through "
				    "`iconv -f UTF-16 -t UTF-8`";
	static const char packed[] = "this is compressed, and not with gzip; unpack it first";
	static const struct {
		const char *start, *cause;
	} signs[] = {
		{ "\xff\xfe", utf16 },
		{ "\xfe\xff", utf16 },
		{ "\x28\xb5\x2f\xfd", packed },
		{ "\xfd\x37zXZ", packed },
		{ "BZh", packed },
		{ "PK\x03\x04", packed },
		{ "pid ", "this is gctrace's text; report needs a log saved with --json" },
		{ "gctrace: ", "this is one of gctrace's messages; save the log without 2>&1" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (starts(line, size, signs[i].start))
			return signs[i].cause;
	if (size > 1 && (!memcmp(line, "{\0", 2) || !memcmp(line, "\0{", 2)))
		return "this is UTF-16 with no mark; convert it to UTF-8 with iconv";
	if (memchr(line, '\r', size) && *line == '{')
		return "these lines end in CR alone; pipe the log through `tr '\\r' '\\n'`";
	if (size == 1 && *line == '{')
		return "this record is spread over several lines; `jq -c .` puts each on one";
	if (*line == '{' || (size > 1 && *line == '[' && line[1] == '{') || size == 1)
		return NULL;
	return reader->records
		       ? "this is not a JSON object; if a traced command printed it, save the log "
			 "with --log FILE --json"
		       : "this is not a JSON object; report reads what `gctrace --json` writes";
}

static bool take_line(struct log_reader *reader, const char *line, size_t size, bool ended,
		      struct error *err)
{
	struct record *record = NULL;

	reader->line++;
	if (size > LOG_MAX_LINE_BYTES)
		return fail(err, "the line is longer than the limit of 1 MB");
	/* On any line, since files are joined with cat. */
	if (starts(line, size, BOM)) {
		line += strlen(BOM);
		size -= strlen(BOM);
	}
	for (; size && g_ascii_isspace(*line); size--)
		line++;
	/* After a crash, a file may end in zeros where its last blocks should be. */
	for (; !ended && reader->records && size && !line[size - 1]; size--)
		reader->cut = true;
	while (size && g_ascii_isspace(line[size - 1]))
		size--;
	if (!size)
		return true;

	enum json_outcome outcome = json_read(line, size, &record, err);

	if (outcome == JSON_RECORD) {
		reader->records++;
		return reader->take(record, reader, err);
	}
	if (outcome == JSON_UNKNOWN_TYPE)
		return true;
	if (outcome == JSON_CUT && !ended) {
		reader->cut = true;
		return true;
	}

	const char *cause = guess_content(reader, line, size);

	return cause && fail(err, "%s", cause);
}

bool log_read_bytes(struct log_reader *reader, const void *bytes, size_t size, struct error *err)
{
	for (const char *line = bytes; size;) {
		const char *end = memchr(line, '\n', size);
		size_t length = end ? (size_t)(end - line) + 1 : size;

		if (!take_line(reader, line, length, end != NULL, err))
			return fail_in(err, "%s:%" PRIu64, reader->name, reader->line);
		line += length;
		size -= length;
	}
	return true;
}

struct parsed {
	struct record *record;
	uint64_t line;
};

/* What the threads that read one file share. */
struct shared_reading {
	GMutex reading;
	gzFile file;
	GString *pending; /* the last line if it has no end, or the start of one that is too long */
	uint64_t batches_read;
	bool ended;

	GMutex handing;
	GCond turn_changed;
	uint64_t batches_handed;
	struct log_reader *reader;
	struct error *err;
	gint failed; /* atomic */
};

static bool keep(struct record *record, const struct log_reader *reader,
		 struct error *err G_GNUC_UNUSED)
{
	struct parsed parsed = { record, reader->line };

	g_array_append_val((GArray *)reader->context, parsed);
	return true;
}

/* Gets some whole lines and their turn, or returns false at the end. */
static bool next_batch(struct shared_reading *shared, GString *text, uint64_t *turn)
{
	HOLD(&shared->reading);
	GString *pending = shared->pending;

	while (!shared->ended && pending->len <= LOG_MAX_LINE_BYTES &&
	       !g_atomic_int_get(&shared->failed)) {
		size_t had = pending->len;
		int size = gzread(shared->file,
				  g_string_set_size(pending, had + CHUNK_BYTES)->str + had,
				  CHUNK_BYTES);

		g_string_truncate(pending, had + (size_t)MAX(size, 0));
		shared->ended = size <= 0;

		const char *end = memrchr(pending->str + had, '\n', pending->len - had);

		if (!end)
			continue;
		g_string_append_len(g_string_truncate(text, 0), pending->str,
				    end + 1 - pending->str);
		g_string_erase(pending, 0, (gssize)text->len);
		*turn = shared->batches_read++;
		return true;
	}
	return false;
}

static bool hand_on(struct log_reader *reader, GArray *all, uint64_t lines, struct error *err)
{
	uint64_t lines_before = reader->line;

	for (guint i = 0; i < all->len; i++) {
		struct parsed *parsed = &g_array_index(all, struct parsed, i);

		reader->line = lines_before + parsed->line;
		reader->records++;
		if (!reader->take(g_steal_pointer(&parsed->record), reader, err))
			return fail_in(err, "%s:%" PRIu64, reader->name, reader->line);
	}
	reader->line = lines_before + lines;
	return true;
}

static gpointer read_batches(gpointer data)
{
	struct shared_reading *shared = data;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct parsed));

	for (uint64_t turn; next_batch(shared, text, &turn); g_array_set_size(all, 0)) {
		struct log_reader own = { .name = "", .take = keep, .context = all };
		bool clean = log_read_bytes(&own, text->str, text->len, NULL);

		g_mutex_lock(&shared->handing);
		while (shared->batches_handed != turn)
			g_cond_wait(&shared->turn_changed, &shared->handing);
		if (!g_atomic_int_get(&shared->failed) &&
		    !(clean ? hand_on(shared->reader, all, own.line, shared->err)
			    : log_read_bytes(shared->reader, text->str, text->len, shared->err)))
			g_atomic_int_set(&shared->failed, true);
		shared->batches_handed++;
		g_cond_broadcast(&shared->turn_changed);
		g_mutex_unlock(&shared->handing);
		for (guint i = 0; i < all->len; i++)
			record_free(g_array_index(all, struct parsed, i).record);
	}
	return NULL;
}

static bool read_lines(struct log_reader *reader, gzFile file, GString *pending, struct error *err)
{
	struct shared_reading shared = {
		.file = file, .pending = pending, .reader = reader, .err = err
	};
	GThread *others[MAX_THREADS] = { NULL };

	g_mutex_init(&shared.reading);
	g_mutex_init(&shared.handing);
	g_cond_init(&shared.turn_changed);
	for (guint i = 1; i < MIN(g_get_num_processors(), MAX_THREADS); i++)
		others[i] = g_thread_try_new("report", read_batches, &shared, NULL);
	read_batches(&shared);
	for (guint i = 1; i < MAX_THREADS; i++)
		if (others[i])
			g_thread_join(others[i]);
	g_cond_clear(&shared.turn_changed);
	g_mutex_clear(&shared.handing);
	g_mutex_clear(&shared.reading);
	return !shared.failed;
}

static bool read_all(struct log_reader *reader, gzFile file, struct error *err)
{
	g_autoptr(GString) pending = g_string_new(NULL);
	int code;

	if (!read_lines(reader, file, pending, err))
		return false;

	/* zlib puts its own name for the file, and ": ", in front. */
	const char *cause = strstr(gzerror(file, &code), ": ");

	if (code != Z_OK && code != Z_BUF_ERROR)
		return fail(err, "%s: %s%s", reader->name,
			    code == Z_ERRNO ? "" : "the gzip data is damaged: ",
			    cause ? cause + 2 : "cannot be read");
	if (!log_read_bytes(reader, pending->str, pending->len, err))
		return false;
	if (code == Z_BUF_ERROR && !reader->cut) {
		reader->line++;
		reader->cut = true;
	}
	return true;
}

bool log_read_fd(struct log_reader *reader, int fd, struct error *err)
{
	gzFile file = gzdopen(fd, "r");

	if (!file) {
		close(fd);
		return fail(err, "%s: cannot be read", reader->name);
	}

	bool ok = read_all(reader, file, err);

	gzclose(file);
	return ok;
}
