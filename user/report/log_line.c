#include "report/log_line.h"

#include "report/json_read.h"

#include <string.h>

#define BOM "\xef\xbb\xbf"

static bool starts(const char *text, size_t size, const char *with)
{
	return size >= strlen(with) && !memcmp(text, with, strlen(with));
}

static bool holds(const char *text, size_t size, const char *part)
{
	return memmem(text, size, part, strlen(part)) != NULL;
}

/* The CRI, as in /var/log/pods: "TIME stdout F text", with P for a part that is not the last. */
static bool unwrap_cri(struct log_line *line)
{
	const char *tags =
		starts(line->text, line->size, "{") ? NULL : memchr(line->text, ' ', line->size);
	size_t size = tags ? line->size - (size_t)(tags - line->text) : 0;
	size_t length = strlen(" stdout F");

	if (size < length || (size > length && tags[length] != ' ') ||
	    !(starts(tags, size, " stdout ") || starts(tags, size, " stderr ")) ||
	    (tags[length - 1] != 'F' && tags[length - 1] != 'P'))
		return false;
	*line = (struct log_line){ .text = tags + MIN(length + 1, size),
				   .size = size - MIN(length + 1, size),
				   .is_wrapped = true,
				   .is_partial = tags[length - 1] == 'P',
				   .is_stderr = starts(tags, size, " stderr ") };
	return true;
}

static bool has_value(const json_object *object, const char *key, const char *value)
{
	return !g_strcmp0(json_object_get_string(json_object_object_get(object, key)), value);
}

/* Makes the line that of one member of `object`, which is the rest of it. */
static bool unwrap_member(struct log_line *line, const char *object, size_t size, const char *key)
{
	size_t used;
	g_autoptr(json_object) holder = json_parse_object(object, size, &used, NULL);
	json_object *member = json_object_object_get(holder, key);

	if (!json_object_is_type(member, json_type_string) || used < size)
		return false;
	*line = (struct log_line){ .is_wrapped = true };
	line->text = json_object_get_string(member);
	line->size = (size_t)json_object_get_string_len(member);
	line->holder = g_steal_pointer(&holder);
	return true;
}

/* Docker's json-file: {"log":"text\n","stream":"stdout",...}. A part has no newline. */
static bool unwrap_docker(struct log_line *line, const char *object, size_t size)
{
	if (!holds(object, size, "\"stream\"") || !unwrap_member(line, object, size, "log"))
		return false;
	line->is_partial = !line->size || line->text[line->size - 1] != '\n';
	line->size -= !line->is_partial;
	line->is_stderr = has_value(line->holder, "stream", "stderr");
	return true;
}

/* journalctl -o json. */
static bool unwrap_journal(struct log_line *line, const char *object, size_t size)
{
	if (!holds(object, size, "\"__CURSOR\"") || !unwrap_member(line, object, size, "MESSAGE"))
		return false;
	line->is_partial = has_value(line->holder, "_LINE_BREAK", "line-max") ||
			   has_value(line->holder, "CONTAINER_PARTIAL_MESSAGE", "true");
	if (has_value(line->holder, "SYSLOG_IDENTIFIER", "systemd"))
		line->size = 0;
	return true;
}

struct log_line log_line_unwrap(const char *bytes, size_t size)
{
	/* On any line, since files are joined with cat. A NUL alone is a sign of a lost block. */
	size_t mark = starts(bytes, size, BOM) ? strlen(BOM) : size > 1 && !*bytes;
	bool has_cr = size && bytes[size - 1] == '\r';
	struct log_line line = { .text = bytes + mark, .size = size - mark - has_cr };
	const char *object = memchr(line.text, '{', line.size);
	size_t object_size = object ? line.size - (size_t)(object - line.text) : 0;

	if (!unwrap_cri(&line) && object && !starts(object, object_size, JSON_RECORD_START) &&
	    !unwrap_docker(&line, object, object_size))
		unwrap_journal(&line, object, object_size);
	return line;
}

void log_line_clear(struct log_line *line)
{
	g_clear_pointer(&line->holder, json_object_put);
}

bool log_line_is_harmless(const char *text, size_t size)
{
	static const char pattern[] =
		"^\\s*$"
		/* gctrace's messages and nohup's, with or without a prefix. */
		"|(^| )(gctrace|nohup): "
		/* What tail and grep put between files. */
		"|^==> .* <==$|^--$"
		/* journalctl's "-- Boot ... --", and systemd's "Started ..." and the like. */
		"|^-- .* --$|(^| )(systemd|init\\.scope)\\[\\d+\\]: "
		/* The heading of an entry in `journalctl -o verbose`, and its fields. */
		"| \\[s=[0-9a-f]+;i=.*\\]$|^ *[A-Z_][A-Z0-9_]*=";
	static GRegex *harmless;

	if (g_once_init_enter(&harmless))
		g_once_init_leave(&harmless, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
	return !size || (!holds(text, size, "{\"") && text[size - 1] != '}' &&
			 g_regex_match_full(harmless, text, (gssize)size, 0, 0, NULL, NULL));
}

const char *log_line_guess(const char *text, size_t size, bool after_records)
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
	};

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (starts(text, size, signs[i].start))
			return signs[i].cause;
	if (size > 3 && !memcmp(text, "{\0\"\0", 4))
		return "this is UTF-16 with no mark; convert it to UTF-8 with iconv";
	if (*text == '{' && holds(text, size, "}\r{"))
		return "these lines end in CR alone; pipe the log through `tr '\\r' '\\n'`";
	if (size == 1 && !*text)
		return "there are only NULs here, as a crash leaves in place of the last records";
	if (size == 1 && *text == '{' && !after_records)
		return "this record is spread over several lines; `jq -c .` puts each on one";
	if (*text == '[' && (size == 1 || text[1] == '{') && !after_records)
		return "this is a JSON array; `jq -c '.[]'` turns it into lines";
	if (holds(text, size, "\"__CURSOR\"") && holds(text, size, "\"MESSAGE\":null"))
		return "journalctl has left out a long record; give it --all";
	if (size > LOG_MAX_LINE_BYTES)
		return "the line is longer than the limit of 1 MB";
	if (memchr(text, '{', size))
		return NULL;
	if (text[size - 1] == '}')
		return "this is the end of a record, without its beginning";
	return after_records
		       ? "this is not a JSON object; if a traced command printed it, save the log "
			 "with --log FILE --json"
		       : "this is not a JSON object; report reads what `gctrace --json` writes";
}
