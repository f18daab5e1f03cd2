#include "serve/request.h"

#include <inttypes.h>
#include <string.h>

enum word {
	NOUN,
	VERB,
	FORMAT,
	UID,
	GID,
	DIRECTORY,
	PATTERN,
	FILES,
	CYCLES,
	BYTES,
	MAX_WORDS
};

static bool parse_id(const char *text, uint32_t *out, struct error *err)
{
	guint64 id;

	if (!g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX - 1, &id, NULL))
		return fail(err, "the log's owner is not an id");
	*out = (uint32_t)id;
	return true;
}

static bool parse_log_on(const char **words, struct control_request *out, struct error *err)
{
	out->verb = REQUEST_LOG_ON;
	out->log.format = format_named(words[FORMAT]);
	out->log.directory = words[DIRECTORY];
	out->log.pattern = words[PATTERN];
	if (*words[FORMAT] && !out->log.format)
		return fail(err, "the log's format is unknown; are ctl and serve of one version?");
	if (*out->log.directory != '/')
		return fail(err, "the caller's directory is not an absolute path");
	if (words[BYTES] &&
	    !g_ascii_string_to_unsigned(words[BYTES], 10, LOG_MIN_SIZE_BYTES, LOG_MAX_SIZE_BYTES,
					&out->log.size_bytes, NULL))
		return fail(err, "the log's size is out of range");
	return parse_id(words[UID], &out->log.uid, err) &&
	       parse_id(words[GID], &out->log.gid, err) &&
	       log_counts_parse(words[FILES], words[CYCLES], &out->log, err);
}

bool request_parse(const char *bytes, size_t size, struct control_request *out, struct error *err)
{
	const char *words[MAX_WORDS] = { NULL };
	size_t count = 0, at = 0;

	*out = (struct control_request){ .verb = REQUEST_STATUS };
	if (size > REQUEST_MAX_BYTES)
		return fail(err, "the request is over the limit of %d bytes", REQUEST_MAX_BYTES);
	if (!size || bytes[size - 1])
		return fail(err, "the request is cut short; send it with `gctrace ctl`");
	for (; at < size && count < MAX_WORDS; at += strlen(bytes + at) + 1)
		words[count++] = bytes + at;

	bool about_log = at == size && count > VERB && !strcmp(words[NOUN], "log");

	if (count == 1 && !strcmp(words[NOUN], "status"))
		return true;
	if (about_log && count == 2 && !strcmp(words[VERB], "off")) {
		out->verb = REQUEST_LOG_OFF;
		return true;
	}
	if (about_log && count > PATTERN && !strcmp(words[VERB], "on"))
		return parse_log_on(words, out, err);
	return fail(err, "the request is unknown; are ctl and serve of one version?");
}

static void add_word(GString *out, const char *word)
{
	g_string_append_len(out, word, (gssize)strlen(word) + 1);
}

static void add_number(GString *out, uint64_t number)
{
	g_autofree char *word = g_strdup_printf("%" PRIu64, number);

	add_word(out, word);
}

void request_format(const struct control_request *request, GString *out)
{
	const struct log_settings *log = &request->log;

	add_word(out, request->verb == REQUEST_STATUS ? "status" : "log");
	if (request->verb != REQUEST_STATUS)
		add_word(out, request->verb == REQUEST_LOG_ON ? "on" : "off");
	if (request->verb != REQUEST_LOG_ON)
		return;
	add_word(out, log->format ? log->format->name : "");
	add_number(out, log->uid);
	add_number(out, log->gid);
	add_word(out, log->directory);
	add_word(out, log->pattern);
	if (log->files) {
		add_number(out, log->files);
		add_number(out, log->cycles);
	}
	if (log->size_bytes)
		add_number(out, log->size_bytes);
}
