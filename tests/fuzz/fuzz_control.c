/* The input is a request on the control socket. One that is accepted survives a round trip. */
#include "serve/request.h"
#include "support.h"

static void expand_name(const struct log_settings *log)
{
	g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(0);
	g_auto(log_name_t) name = { 0 };

	if (!log_name_expand(log, now, &name, NULL))
		return;

	g_autofree char *file = log_name_of_file(&name, log->files);

	g_assert(*file && !strchr(file, '/'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct control_request request, again;
	struct error err = { "" };

	if (!request_parse((const char *)data, size, &request, &err)) {
		g_assert(*err.text);
		return 0;
	}

	g_autoptr(GString) bytes = g_string_new(NULL);

	request_format(&request, bytes);
	g_assert(request_parse(bytes->str, bytes->len, &again, NULL));
	g_assert(again.verb == request.verb && again.log.format == request.log.format);
	g_assert(again.log.uid == request.log.uid && again.log.gid == request.log.gid);
	g_assert(again.log.files == request.log.files && again.log.cycles == request.log.cycles);
	g_assert(!g_strcmp0(again.log.pattern, request.log.pattern));
	if (request.verb == REQUEST_LOG_ON)
		expand_name(&request.log);
	count_accepted();
	return 0;
}
