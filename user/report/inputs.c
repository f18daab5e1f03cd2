#include "report/inputs.h"

#include "report/folder.h"
#include "report/json_read.h"
#include "report/output_files.h"
#include "report/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct input {
	const char *path;
	bool is_in_folder;
	FILE *copy; /* of a pipe, after a look ahead */
};

struct inputs {
	GPtrArray *paths;
	GArray *all;
	GPtrArray *warnings;
};

static void input_clear(gpointer data)
{
	struct input *input = data;

	if (input->copy)
		fclose(input->copy);
}

void inputs_free(struct inputs *inputs)
{
	g_array_unref(inputs->all);
	g_ptr_array_unref(inputs->paths);
	g_free(inputs);
}

static bool is_stdin(const char *path)
{
	return !strcmp(path, "-");
}

struct inputs *inputs_new(char *const *operands, GPtrArray *warnings, struct error *err)
{
	g_autoptr(inputs_t) inputs = g_new(struct inputs, 1);

	inputs->paths = g_ptr_array_new_with_free_func(g_free);
	inputs->all = g_array_new(FALSE, FALSE, sizeof(struct input));
	inputs->warnings = warnings;
	g_array_set_clear_func(inputs->all, input_clear);
	for (char *const *operand = operands; *operand; operand++) {
		bool is_folder = !is_stdin(*operand) && g_file_test(*operand, G_FILE_TEST_IS_DIR);

		if (!is_folder)
			g_ptr_array_add(inputs->paths, g_strdup(*operand));
		else if (!folder_find_logs(*operand, inputs->paths, warnings, err))
			return NULL;
		while (inputs->all->len < inputs->paths->len) {
			struct input input = { .path = inputs->paths->pdata[inputs->all->len],
					       .is_in_folder = is_folder };

			g_array_append_val(inputs->all, input);
		}
	}
	g_ptr_array_add(inputs->paths, NULL);
	return g_steal_pointer(&inputs);
}

char *const *inputs_paths(const struct inputs *inputs)
{
	return (char *const *)inputs->paths->pdata;
}

bool inputs_overlap(const struct inputs *a, const struct inputs *b)
{
	for (char *const *path = inputs_paths(a); *path; path++)
		if (!is_stdin(*path) && is_an_input(*path, inputs_paths(b)))
			return true;
	return false;
}

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
}

/* Ctrl-C also reaches a gctrace that feeds the pipe, and its summary is still to come. */
static void outlast_one_interrupt(void)
{
	struct sigaction action = { .sa_handler = on_interrupt,
				    .sa_flags = SA_RESTART | SA_RESETHAND };

	sigaction(SIGINT, &action, NULL);
}

static const char *name_of(const struct input *input)
{
	return is_stdin(input->path) ? "stdin" : input->path;
}

static int open_input(const struct input *input, struct error *err)
{
	struct stat status;

	if (input->copy)
		return dup(fileno(input->copy));
	if (is_stdin(input->path) && fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode))
		outlast_one_interrupt();

	int fd =
		is_stdin(input->path) ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return fd;

	int failure = errno;
	g_autofree char *first = g_strconcat(input->path, ".001", NULL);

	if (failure == ENOENT && access(first, F_OK) == 0)
		fail(err, "%s: no such file; for the rotated set, give %s.*", input->path,
		     input->path);
	else
		fail(err, "%s: %s", name_of(input), cannot_read_because(failure));
	return -1;
}

static bool widen_span(struct record *record, struct log_reader *reader,
		       struct error *err G_GNUC_UNUSED)
{
	if (record_is_of_a_trace(record))
		range_include(reader->context, range_of(record));
	record_free(record);
	return true;
}

static bool skim(struct input *input, struct range *span, struct error *err)
{
	struct log_reader reader = {
		.name = name_of(input), .take = widen_span, .context = span, .skims = true
	};
	int fd = open_input(input, err);
	struct stat status;

	if (fd < 0)
		return input->is_in_folder;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
		off_t start = lseek(fd, 0, SEEK_CUR);
		bool ok = log_read_fd(&reader, fd, err);

		if (is_stdin(input->path))
			lseek(STDIN_FILENO, start, SEEK_SET);
		return ok;
	}
	reader.copy = input->copy = spool_open("a copy of the piped log", err);
	if (!reader.copy) {
		close(fd);
		return false;
	}
	return log_read_fd(&reader, fd, err) && spool_finish(input->copy, err);
}

bool inputs_find_span(struct inputs *inputs, struct range *span, struct error *err)
{
	*span = NO_TIME;
	for (guint i = 0; i < inputs->all->len; i++)
		if (!skim(&g_array_index(inputs->all, struct input, i), span, err))
			return false;
	return true;
}

bool inputs_read(struct inputs *inputs, struct report *report, struct error *err)
{
	for (guint i = 0; i < inputs->all->len; i++) {
		const struct input *input = &g_array_index(inputs->all, struct input, i);
		struct log_reader reader = report_reader(report, name_of(input));
		int fd = open_input(input, err);

		/* A running gctrace or logrotate may have removed it since. */
		if (fd < 0 && input->is_in_folder)
			g_ptr_array_add(inputs->warnings,
					g_strconcat("passed over ", err->text, NULL));
		else if (fd >= 0 && log_read_fd(&reader, fd, err))
			log_reader_warn(&reader, inputs->warnings);
		else
			return false;
	}
	return true;
}
