#include "support.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;
static GPtrArray *scratch_paths;
static pid_t child;

int scratch_setup(void **state G_GNUC_UNUSED)
{
	scratch = g_dir_make_tmp("gctrace-unit-XXXXXX", NULL);
	scratch_paths = g_ptr_array_new_with_free_func(g_free);
	return scratch ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
	return remove(path);
}

int scratch_teardown(void **state G_GNUC_UNUSED)
{
	int result = nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	if (child > 0) {
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
	child = 0;
	g_clear_pointer(&scratch, g_free);
	g_clear_pointer(&scratch_paths, g_ptr_array_unref);
	return result;
}

const char *scratch_path(const char *name)
{
	char *path = g_build_filename(scratch, name, NULL);

	g_ptr_array_add(scratch_paths, path);
	return path;
}

const char *scratch_write(const char *name, const void *bytes, size_t size)
{
	const char *path = scratch_path(name);
	g_autofree char *directory = g_path_get_dirname(path);

	assert_int_equal(g_mkdir_with_parents(directory, 0755), 0);
	/* A new inode each time, as a package upgrade gives. */
	unlink(path);
	assert_true(
		g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
	return path;
}

const char *scratch_copy(const char *name, const char *fixture)
{
	g_autoptr(GByteArray) bytes = fixture_bytes(fixture);

	return scratch_write(name, bytes->data, bytes->len);
}

pid_t child_start(void (*prepare)(void))
{
	int ready[2];
	char byte;

	assert_int_equal(pipe2(ready, O_CLOEXEC), 0);
	child = fork();
	assert_true(child >= 0);
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (prepare)
			prepare();
		close(ready[1]);
		for (;;)
			pause();
	}
	close(ready[1]);
	assert_int_equal(read(ready[0], &byte, 1), 0);
	close(ready[0]);
	return child;
}

void child_kill(void)
{
	siginfo_t ended;

	assert_true(child > 0);
	kill(child, SIGKILL);
	assert_int_equal(waitid(P_PID, child, &ended, WEXITED | WNOWAIT), 0);
}

void require_root(void)
{
	if (geteuid() != 0)
		skip();
}

GByteArray *fixture_bytes(const char *fixture)
{
	g_autofree char *path = g_build_filename(FIXTURES, fixture, NULL);
	char *bytes;
	size_t size;

	assert_true(g_file_get_contents(path, &bytes, &size, NULL));
	return g_byte_array_new_take((guint8 *)bytes, size);
}

Elf64_Shdr *elf_section_header(GByteArray *elf, const char *name)
{
	const Elf64_Ehdr *header = (Elf64_Ehdr *)elf->data;
	Elf64_Shdr *sections = (Elf64_Shdr *)(elf->data + header->e_shoff);
	const char *names = (char *)elf->data + sections[header->e_shstrndx].sh_offset;

	for (size_t i = 0; i < header->e_shnum; i++) {
		if (strcmp(names + sections[i].sh_name, name) == 0)
			return &sections[i];
	}
	fail_msg("no section %s", name);
	abort();
}

struct image *image_of_file(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	assert_true(fd >= 0);
	return image_from_fd(fd, path, err);
}

struct image *image_in(pid_t pid, const char *name)
{
	struct error err;
	g_autoptr(process_t) process = process_open(pid, &err);
	g_autoptr(GPtrArray) mappings = process ? mappings_read(process, &err) : NULL;
	struct image *image = NULL;

	if (mappings) {
		assert_non_null(mappings_find(mappings, name));
		image = image_open(process, mappings_find(mappings, name), &err);
	}
	if (!image)
		fail_msg("%s", err.text);
	return image;
}
