/* `gctrace ctl`: asks a running `gctrace serve` for its state, or to change its log. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/trace_options.h"
#include "serve/control.h"

#include <string.h>

static const struct options *given;

static const struct usage usage = {
	.command = ON_CTL,
	.arguments = "status | log on FILE [FILES CYCLES [SIZE]] | log off",
	.summary = "Shows the state of a running `gctrace serve`, or changes its log.",
	.examples = "Examples:\n"
		    "  sudo gctrace ctl status\n"
		    "  sudo gctrace ctl log on /var/log/gctrace/gc.jsonl 5 10000 --format json\n"
		    "  sudo gctrace ctl log off\n",
	.takes_operands = true,
};

static bool parse_request(char **words, struct control_request *request)
{
	guint count = words ? g_strv_length(words) : 0;
	bool about_log = count >= 2 && !strcmp(words[0], "log");

	if (about_log && !strcmp(words[1], "on") && count >= 3 && count <= 6) {
		g_autofree char *names = format_names(" or ");

		request->verb = REQUEST_LOG_ON;
		request->log.pattern = words[2];
		request->log.format = given->format ? format_named(given->format) : NULL;
		if (given->format && !request->log.format)
			return usage_error("--format is %s, not \"%s\"", names, given->format);
		return log_settings_complete(&request->log, count > 3 ? words[3] : NULL,
					     count > 4 ? words[4] : NULL,
					     count > 5 ? words[5] : NULL);
	}
	if (about_log && !strcmp(words[1], "off") && count == 2)
		request->verb = REQUEST_LOG_OFF;
	else if (count != 1 || strcmp(words[0], "status") != 0)
		return usage_error("say one of: %s", usage.arguments);
	return !given->format || usage_error("--format goes with `log on`");
}

static int print_state(const struct control_request *request, json_object *state)
{
	const struct style style = stdout_style();
	g_autoptr(GString) out = g_string_new(NULL);

	format_service(given->output_format, &style, state, request->verb != REQUEST_STATUS, out);
	return print_text(out->str);
}

int ctl_command(int argc, char **argv)
{
	g_autofree char *directory = g_get_current_dir();
	struct control_request request = { .log.directory = directory };
	struct error err;

	given = parse_options(&usage, argc, argv);
	if (!given || !parse_request(given->operands, &request))
		return EXIT_USAGE;

	g_autoptr(json_object) state = control_ask(given->control, &request, &err);

	if (state)
		return print_state(&request, state);
	say("%s", err.text);
	return EXIT_FAILURE;
}
