#include "report/output_files.h"

#include "report/log_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool status_of(const char *path, int standard_fd, struct stat *status)
{
	return (strcmp(path, "-") != 0 ? stat(path, status) : fstat(standard_fd, status)) == 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool outputs_are_one_file(const char *first, const char *second)
{
	struct stat a, b;

	if (status_of(first, STDOUT_FILENO, &a) && status_of(second, STDOUT_FILENO, &b))
		return same_file(&a, &b) && (!S_ISCHR(a.st_mode) || !strcmp(first, second));

	g_autofree char *first_folder = g_path_get_dirname(first);
	g_autofree char *second_folder = g_path_get_dirname(second);
	g_autofree char *first_name = g_path_get_basename(first);
	g_autofree char *second_name = g_path_get_basename(second);

	return !strcmp(first_name, second_name) && stat(first_folder, &a) == 0 &&
	       stat(second_folder, &b) == 0 && same_file(&a, &b);
}

bool output_is_stdout(const char *output)
{
	return output && outputs_are_one_file(output, "-");
}

static bool stop_at_first(struct record *record, struct log_reader *reader G_GNUC_UNUSED,
			  struct error *err)
{
	record_free(record);
	return fail(err, "one is enough");
}

static bool is_a_log(const char *path)
{
	struct log_reader reader = { .name = path, .take = stop_at_first };
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd >= 0)
		log_read_fd(&reader, fd, NULL);
	return reader.records > 0;
}

bool output_check(const char *output, char *const *inputs, struct error *err)
{
	bool named = strcmp(output, "-") != 0;
	g_autofree char *folder = g_path_get_dirname(output);
	struct stat out, in;

	if (!status_of(output, STDOUT_FILENO, &out))
		return !named || (errno == ENOENT && *output && access(folder, W_OK | X_OK) == 0) ||
		       fail(err, "cannot write \"%s\": %s", output, g_strerror(errno));
	if (S_ISDIR(out.st_mode))
		return fail(err, "cannot write \"%s\": it is a folder", output);
	if (!S_ISREG(out.st_mode))
		return true;
	for (char *const *input = inputs; *input; input++)
		if (status_of(*input, STDIN_FILENO, &in) && same_file(&in, &out))
			return fail(err, "%s is also an input; write the report to another file",
				    named ? output : "standard output");
	/* As after `--html gc.*`, where the shell puts a log in the output's place. */
	return !named || !is_a_log(output) ||
	       fail(err, "%s is a saved log, and would be overwritten; name another output",
		    output);
}

bool output_copy(FILE *content, const char *output, struct error *err)
{
	char chunk[1 << 16];

	if (fflush(content) != 0 || ferror(content))
		return fail(err, "cannot write a temporary file in %s: %s", g_get_tmp_dir(),
			    g_strerror(errno));

	FILE *file =
		output_is_stdout(output) ? fdopen(dup(STDOUT_FILENO), "w") : fopen(output, "we");
	bool ok = file != NULL;

	rewind(content);
	for (size_t size; ok && (size = fread(chunk, 1, sizeof(chunk), content));)
		ok = fwrite(chunk, 1, size, file) == size;
	ok = file && fclose(file) == 0 && ok && !ferror(content);
	return ok || errno == EPIPE ||
	       fail(err, "cannot write \"%s\": %s", output, g_strerror(errno));
}
