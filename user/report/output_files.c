#include "report/output_files.h"

#include "report/folder.h"
#include "report/spool.h"

#include <errno.h>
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

static bool is_among(const struct stat *file, char *const *inputs)
{
	struct stat in;

	for (char *const *input = inputs; *input; input++)
		if (status_of(*input, STDIN_FILENO, &in) && same_file(&in, file))
			return true;
	return false;
}

bool is_an_input(const char *path, char *const *inputs)
{
	struct stat status;

	return stat(path, &status) == 0 && is_among(&status, inputs);
}

bool output_check(const char *output, char *const *inputs, struct error *err)
{
	bool named = strcmp(output, "-") != 0;
	g_autofree char *folder = g_path_get_dirname(output);
	struct stat out;

	if (!status_of(output, STDOUT_FILENO, &out))
		return !named || (errno == ENOENT && *output && access(folder, W_OK | X_OK) == 0) ||
		       fail(err, "cannot write \"%s\": %s", output, g_strerror(errno));
	if (S_ISDIR(out.st_mode))
		return fail(err, "cannot write \"%s\": it is a folder", output);
	if (!S_ISREG(out.st_mode))
		return true;
	if (is_among(&out, inputs))
		return fail(err, "%s is also an input; write the report to another file",
			    named ? output : "standard output");
	/* As after `--html gc.*`, where the shell puts a log in the output's place. */
	return !named || !file_is_a_log(output, NULL) ||
	       fail(err, "%s is a saved log, and would be overwritten; name another output",
		    output);
}

bool output_copy(FILE *content, const char *output, struct error *err)
{
	char chunk[1 << 16];

	if (!spool_finish(content, err))
		return false;

	FILE *file =
		output_is_stdout(output) ? fdopen(dup(STDOUT_FILENO), "w") : fopen(output, "we");
	bool ok = file != NULL;

	for (size_t size; ok && (size = fread(chunk, 1, sizeof(chunk), content));)
		ok = fwrite(chunk, 1, size, file) == size;
	ok = file && fclose(file) == 0 && ok && !ferror(content);
	return ok || errno == EPIPE ||
	       fail(err, "cannot write \"%s\": %s", output, g_strerror(errno));
}
