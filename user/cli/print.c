#include "cli/print.h"

#include "output/stream.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int print_text(const char *text)
{
	signal(SIGPIPE, SIG_IGN);
	return output_status(fputs(text, stdout) < 0 || fflush(stdout) != 0 ? errno : 0);
}

struct style stdout_style(void)
{
	return (struct style){ .width = stream_width(STDOUT_FILENO),
			       .colour = stream_wants_colour(STDOUT_FILENO) };
}

int print_records(const struct format *format, const char *heading, const GPtrArray *records)
{
	const struct style style = stdout_style();
	g_autoptr(GString) out = g_string_new(heading);

	for (guint i = 0; i < records->len; i++)
		format->record(&style, records->pdata[i], out);
	return print_text(out->str);
}
