#include "cli/progress.h"

#include "base/clock.h"
#include "model/words.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SHOW_EVERY_NS (100 * NS_PER_MS)

struct progress progress_begin(void)
{
	return (struct progress){ .is_wanted = isatty(STDERR_FILENO) };
}

void progress_show(struct progress *progress, const char *what, uint64_t done_bytes,
		   uint64_t total_bytes)
{
	if (!progress->is_wanted || monotonic_ns() < progress->next_ns)
		return;

	g_autofree char *line = g_strdup_printf(
		"%s: %.0f%% of %s", what, 100.0 * (double)done_bytes / (double)MAX(total_bytes, 1),
		SIZE(known(total_bytes)));

	progress->width = MAX(progress->width, (int)strlen(line));
	progress->next_ns = monotonic_ns() + SHOW_EVERY_NS;
	fprintf(stderr, "\r%-*s", progress->width, line);
}

void progress_end(struct progress *progress)
{
	if (progress->width)
		fprintf(stderr, "\r%*s\r", progress->width, "");
}
