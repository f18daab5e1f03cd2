#include "output/report/log_reader.h"

#include "output/json_read.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK_BYTES (128 << 10)
#define BOM "\xef\xbb\xbf"

static bool starts(const char *line, size_t size, const char *with)
{
	return size >= strlen(with) && !memcmp(line, with, strlen(with));
}

/* What a line that is no record may be instead, and what to do about it. */
static const char *diagnose(const struct log_reader *reader, const char *line, size_t size)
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
	/* On any line, since files are joined with cat. */
	if (starts(line, size, BOM)) {
		line += strlen(BOM);
		size -= strlen(BOM);
	}
	for (; size && g_ascii_isspace(*line); size--)
		line++;
	while (size && g_ascii_isspace(line[size - 1]))
		size--;
	if (size > LOG_MAX_LINE_BYTES)
		return fail(err, "the line is longer than the limit of 1 MB");
	if (!size)
		return true;

	enum json_outcome outcome = json_read(line, size, &record, err);

	if (outcome == JSON_RECORD) {
		reader->records++;
		return reader->take(record, reader, err);
	}
	if (outcome == JSON_UNKNOWN_TYPE)
		return true;
	/* After a crash, a file may also end in zeros where its last blocks should be. */
	if (outcome == JSON_MALFORMED && !ended && (*line == '{' || (!*line && reader->records))) {
		reader->cut = true;
		return true;
	}

	const char *cause = diagnose(reader, line, size);

	return cause && fail(err, "%s", cause);
}

/* `pending` holds the start of a line whose end has not come yet. */
static bool feed(struct log_reader *reader, GString *pending, const char *bytes, size_t size,
		 struct error *err)
{
	for (const char *end; size && (end = memchr(bytes, '\n', size)); bytes = end + 1) {
		size_t length = (size_t)(end - bytes);

		size -= length + 1;
		if (pending->len) {
			g_string_append_len(pending, bytes, (gssize)length);
			bytes = pending->str;
			length = pending->len;
		}
		if (!take_line(reader, bytes, length, true, err))
			return false;
		g_string_truncate(pending, 0);
	}
	if (pending->len + size > LOG_MAX_LINE_BYTES + strlen(BOM "\r")) {
		reader->line++;
		return fail(err, "the line is longer than the limit of 1 MB");
	}
	if (size)
		g_string_append_len(pending, bytes, (gssize)size);
	return true;
}

static bool finish(struct log_reader *reader, const GString *pending, struct error *err)
{
	return !pending->len || take_line(reader, pending->str, pending->len, false, err);
}

static bool fail_here(const struct log_reader *reader, struct error *err)
{
	return fail_in(err, "%s:%" PRIu64, reader->name, reader->line);
}

bool log_read_bytes(struct log_reader *reader, const void *bytes, size_t size, struct error *err)
{
	g_autoptr(GString) pending = g_string_new(NULL);

	return (feed(reader, pending, bytes, size, err) && finish(reader, pending, err)) ||
	       fail_here(reader, err);
}

static bool read_all(struct log_reader *reader, gzFile file, struct error *err)
{
	g_autoptr(GString) pending = g_string_new(NULL);
	g_autofree char *chunk = g_malloc(CHUNK_BYTES);
	int size, code;

	while ((size = gzread(file, chunk, CHUNK_BYTES)) > 0)
		if (!feed(reader, pending, chunk, (size_t)size, err))
			return fail_here(reader, err);
	gzerror(file, &code);
	if (code == Z_ERRNO)
		return fail(err, "%s: %s", reader->name, g_strerror(errno));
	if (size < 0)
		return fail(err, "%s:%" PRIu64 ": the gzip data is damaged", reader->name,
			    reader->line + 1);
	if (!finish(reader, pending, err))
		return fail_here(reader, err);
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
