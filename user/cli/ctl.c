/* `gctrace ctl`: asks a running `gctrace serve` for its state, or to change its log. */
#include "cli/cli.h"
#include "cli/log_options.h"
#include "cli/options.h"
#include "cli/print.h"
#include "output/text/text.h"
#include "serve/control.h"

#include <errno.h>
#include <string.h>

static struct {
	char *control, *format;
	gboolean json;
} given;

static const GOptionEntry entries[] = {
	CONTROL_OPTION(&given.control),
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &given.format,
	  "The new log's format; by default that which serve started with", "json|text" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print the state as a JSON object", NULL },
	G_OPTION_ENTRY_NULL,
};

static const struct usage usage = {
	.arguments = "status | log on FILE [FILES CYCLES] | log off",
	.summary = "Shows the state of a running `gctrace serve`, or changes its log.",
	.examples = "Examples:\n"
		    "  sudo gctrace ctl status\n"
		    "  sudo gctrace ctl log on /var/log/gctrace/gc.jsonl 5 10000 --format json\n"
		    "  sudo gctrace ctl log off\n",
	.entries = { entries },
	.takes_operands = true,
};

static bool parse_request(int count, char **words, struct control_request *request)
{
	bool about_log = count >= 2 && !strcmp(words[0], "log");

	if (about_log && !strcmp(words[1], "on") && count >= 3 && count <= 5) {
		request->verb = REQUEST_LOG_ON;
		request->log.pattern = words[2];
		request->has_format = given.format != NULL;
		request->log.format.json = !g_strcmp0(given.format, "json");
		if (given.format && !request->log.format.json && strcmp(given.format, "text") != 0)
			return usage_error("--format is json or text, not \"%s\"", given.format);
		return log_settings_complete(&request->log, count > 3 ? words[3] : NULL,
					     count > 4 ? words[4] : NULL);
	}
	if (about_log && !strcmp(words[1], "off") && count == 2)
		request->verb = REQUEST_LOG_OFF;
	else if (count != 1 || strcmp(words[0], "status") != 0)
		return usage_error("say one of: %s", usage.arguments);
	return !given.format || usage_error("--format goes with `log on`");
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static long long number_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static void put_log(const struct page *page, const json_t *log)
{
	if (!json_is_true(json_object_get(log, "on"))) {
		put(page, "log off");
		end_line(page);
		return;
	}
	put(page, "log on: %s, %s", text_at(log, "file"), text_at(log, "format"));
	if (number_at(log, "files"))
		put(page, ", %lld files of %lld pauses", number_at(log, "files"),
		    number_at(log, "cycles"));
	put(page, ", %lld records written, %lld lost", number_at(log, "written"),
	    number_at(log, "lost"));
	if (*text_at(log, "failure"))
		put(page, "; failing: %s", text_at(log, "failure"));
	end_line(page);
}

static void put_status(const struct page *page, const json_t *state)
{
	const json_t *targets = json_object_get(state, "targets"), *each;
	size_t i;

	put(page, "pid %lld serves %s, tracing %zu", number_at(state, "pid"), text_at(state, "url"),
	    json_array_size(targets));
	end_line(page);
	put_log(page, json_object_get(state, "log"));
	for (i = 0; (each = json_array_get(targets, i)); i++) {
		put(page, "%-9lld", number_at(each, "pid"));
		put_column(page, text_at(each, "runtime"), 8);
		put_column(page, text_at(each, "collector"), 10);
		put_column(page, text_at(each, "command"), 20);
		put(page, "%.12s", text_at(each, "container_id"));
		end_line(page);
	}
	for (i = 0; (each = json_array_get(json_object_get(state, "untraced"), i)); i++) {
		put(page, "%-9lldnot traced: %s", number_at(each, "pid"), text_at(each, "reason"));
		end_line(page);
	}
}

static int print_state(const struct control_request *request, const json_t *state)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *json = json_dumps(state, JSON_COMPACT | JSON_ENSURE_ASCII);
	struct page page = { &(struct format){ 0 }, out };

	if (given.json)
		g_string_printf(out, "%s\n", json);
	else if (request->verb == REQUEST_STATUS)
		put_status(&page, state);
	else
		put_log(&page, json_object_get(state, "log"));
	return output_status(fputs(out->str, stdout) < 0 || fflush(stdout) != 0 ? errno : 0);
}

int ctl_command(int argc, char **argv)
{
	g_autofree char *directory = g_get_current_dir();
	struct control_request request = { .log.directory = directory };
	struct error err;

	if (!parse_options(&usage, &argc, &argv) || !parse_request(argc - 1, argv + 1, &request))
		return EXIT_USAGE;

	json_auto_t *state = control_ask(given.control, &request, &err);

	if (state)
		return print_state(&request, state);
	say("%s", err.text);
	return EXIT_FAILURE;
}
