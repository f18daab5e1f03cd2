/* zlib's gzread() will not do: it drops text after a member, and unpacks no member after text. */
#include "report/log_text.h"

#include "report/json_read.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK_BYTES (64 << 10)
#define GZIP_HEADER_BYTES 10
#define GZIP_ONLY (16 + MAX_WBITS)

struct log_text {
	int fd;
	FILE *copy;
	bool is_device; /* its NULs are left as they are, as those of /dev/zero never end */
	bool ended;
	bool after_nul;
	bool in_member;
	z_stream stream; /* next_in and avail_in are the unused input, gzipped or not */
	uint8_t input[CHUNK_BYTES];
};

struct log_text *log_text_new(int fd, FILE *copy)
{
	struct log_text *text = g_new0(struct log_text, 1);
	struct stat status;

	text->fd = fd;
	text->copy = copy;
	text->is_device = fstat(fd, &status) == 0 && S_ISCHR(status.st_mode);
	text->stream.next_in = text->input;
	if (inflateInit2(&text->stream, GZIP_ONLY) != Z_OK)
		g_error("zlib has no memory");
	return text;
}

void log_text_free(struct log_text *text)
{
	inflateEnd(&text->stream);
	close(text->fd);
	g_free(text);
}

/* Of the bytes that were just read. More of a run of NULs would only fill the disk. */
static bool keep_copy(const struct log_text *text, size_t size, bool is_in_nuls)
{
	const uint8_t *bytes = text->input + text->stream.avail_in;

	if (!size || (is_in_nuls && !*bytes && !memcmp(bytes, bytes + 1, size - 1)))
		return true;
	return fwrite(bytes, 1, size, text->copy) == size;
}

/* Reads until there is enough input to tell what begins there. */
static bool fill(struct log_text *text, struct error *err)
{
	z_stream *stream = &text->stream;

	while (!text->ended && stream->avail_in <= GZIP_HEADER_BYTES) {
		stream->next_in = memmove(text->input, stream->next_in, stream->avail_in);

		bool is_in_nuls =
			text->after_nul && !text->in_member &&
			!memcmp(text->input, (uint8_t[GZIP_HEADER_BYTES]){ 0 }, stream->avail_in);

		/* It fails on a pipe, and in a last hole, which are then read. */
		if (is_in_nuls)
			lseek(text->fd, lseek(text->fd, 0, SEEK_CUR), SEEK_DATA);

		ssize_t count = TEMP_FAILURE_RETRY(read(text->fd, text->input + stream->avail_in,
							CHUNK_BYTES - stream->avail_in));

		if (count < 0)
			return fail(err, "%s", g_strerror(errno));
		if (text->copy && !keep_copy(text, (size_t)count, is_in_nuls))
			return fail(
				err,
				"cannot keep a copy in %s: %s; set TMPDIR to a folder with room",
				g_get_tmp_dir(), g_strerror(errno));
		stream->avail_in += (uInt)count;
		text->ended = !count;
	}
	return true;
}

/*
 * RFC 1952: the magic, the method and the flags. Compressed data may hold those by chance, so
 * within a member the level and the system must be usual ones too.
 */
static bool is_header(const struct log_text *text, const uint8_t *at, size_t size)
{
	if (size < 4 || memcmp(at, "\x1f\x8b\x08", 3) != 0 || at[3] & 0xe0)
		return false;
	return !text->in_member ||
	       (size >= GZIP_HEADER_BYTES && (at[8] == 0 || at[8] == 2 || at[8] == 4) &&
		(at[9] <= 19 || at[9] == 255));
}

/* Whether a member begins at this offset of the input, or, within one, plain records do. */
static bool is_boundary(const struct log_text *text, size_t offset)
{
	const uint8_t *at = text->stream.next_in + offset;
	size_t size = text->stream.avail_in - offset;

	return is_header(text, at, size) ||
	       (text->in_member && size >= strlen(JSON_RECORD_START) &&
		!memcmp(at, JSON_RECORD_START, strlen(JSON_RECORD_START)));
}

/* How much input there is before the next boundary, or before it is too early to tell. */
static size_t usable_bytes(const struct log_text *text)
{
	const uint8_t *input = text->stream.next_in;
	size_t size = text->stream.avail_in - (text->ended ? 0 : GZIP_HEADER_BYTES);
	const char *firsts = text->in_member ? "\x1f{" : "\x1f";

	for (; *firsts; firsts++)
		for (size_t offset = 1; offset < size; offset++) {
			const uint8_t *found = memchr(input + offset, *firsts, size - offset);

			offset = found ? (size_t)(found - input) : size;
			if (found && is_boundary(text, offset))
				size = offset;
		}
	return size;
}

/* A member that was not worth compressing holds its text as it is. */
static bool is_in_stored_block(z_stream *stream)
{
	long mark = inflateMark(stream);

	return mark < 0 && mark != -(1L << 16);
}

static enum text_outcome unpack(struct log_text *text, GString *out, struct error *err)
{
	z_stream *stream = &text->stream;
	/* Fed what follows a cut, zlib would swallow it and make up text. */
	bool at_cut = !stream->avail_in ||
		      (stream->total_in && is_boundary(text, 0) && !is_in_stored_block(stream));
	uInt held_back = stream->avail_in - (at_cut ? 0 : (uInt)usable_bytes(text));
	size_t had = out->len;

	stream->avail_in -= held_back;
	stream->next_out = (Bytef *)g_string_set_size(out, had + CHUNK_BYTES)->str + had;
	stream->avail_out = CHUNK_BYTES;

	int code = inflate(stream, Z_NO_FLUSH);

	stream->avail_in += held_back;
	g_string_truncate(out, had + CHUNK_BYTES - stream->avail_out);
	if (code == Z_OK)
		return TEXT_MORE;
	text->in_member = false;
	if (code == Z_STREAM_END)
		return TEXT_MORE;
	if (code == Z_BUF_ERROR)
		return TEXT_GZIP_CUT;
	fail(err,
	     "the gzip data is damaged: %s; any figure in it may be wrong, but `zcat` gives "
	     "what is left",
	     stream->msg ? stream->msg : zError(code));
	return TEXT_FAILED;
}

static void copy_plain(struct log_text *text, GString *out)
{
	size_t size = usable_bytes(text);

	g_string_append_len(out, (const char *)text->stream.next_in, (gssize)size);
	text->stream.next_in += size;
	text->stream.avail_in -= (uInt)size;
}

/* One NUL stays, or the two sides of a lost block could join into a record that never was. */
static void squeeze_nuls(struct log_text *text, GString *out, size_t from)
{
	char *to = out->str + from;

	for (const char *at = to, *end = out->str + out->len; at < end;) {
		size_t length = strlen(at);

		to = (char *)memmove(to, at, length) + length;
		at += length;
		text->after_nul &= !length;
		if (at < end && !text->after_nul) {
			*to++ = '\0';
			text->after_nul = true;
		}
		/* A stretch that equals itself moved by one is all NULs. */
		if (at < end && !memcmp(at, at + 1, (size_t)(end - at)))
			break;
		while (at < end && !*at)
			at++;
	}
	g_string_truncate(out, (gsize)(to - out->str));
}

enum text_outcome log_text_read(struct log_text *text, GString *out, struct error *err)
{
	enum text_outcome outcome = TEXT_MORE;
	size_t had = out->len;

	if (!fill(text, err))
		return TEXT_FAILED;
	if (!text->in_member && !text->stream.avail_in)
		return TEXT_END;
	if (!text->in_member && is_boundary(text, 0)) {
		inflateReset(&text->stream);
		text->in_member = true;
	}
	if (text->in_member)
		outcome = unpack(text, out, err);
	else
		copy_plain(text, out);
	if (!text->is_device)
		squeeze_nuls(text, out, had);
	return outcome;
}
