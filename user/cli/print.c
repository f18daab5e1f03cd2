#include "cli/print.h"

#include "base/error.h"
#include "output/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

GPtrArray *records_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
}

int print_records(const GPtrArray *records, bool json)
{
	struct format format = { .json = json, .colour = stream_wants_colour(STDOUT_FILENO) };
	struct output *output = stream_output_new(STDOUT_FILENO, &format);

	signal(SIGPIPE, SIG_IGN);
	for (guint i = 0; i < records->len; i++)
		output->write(output, records->pdata[i]);

	int failure = output->flush(output) ? 0 : errno;

	output->free(output);
	return output_status(failure);
}

int output_status(int failure)
{
	/* A reader that has seen enough, such as head, is no failure. */
	if (!failure || failure == EPIPE)
		return EXIT_SUCCESS;
	say("cannot write the output: %s", g_strerror(failure));
	return EXIT_FAILURE;
}
