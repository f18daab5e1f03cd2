/* What the unit tests share: cmocka, scratch files, child processes and the sample library. */
#ifndef GCTRACE_TESTS_SUPPORT_H
#define GCTRACE_TESTS_SUPPORT_H

#include "process/mapped_image.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <elf.h>

/* The name is gctrace's; cmocka's own macros do not need it. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...)                                                                      \
	(print_error("ERROR: " format "\n", __VA_ARGS__), _fail(__FILE__, __LINE__))

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		if (!strstr(text, part))                                                           \
			fail_msg("\"%s\" lacks \"%s\"", text, part);                               \
	} while (0)

#define NOBODY 65534

/* A test with a scratch directory. That and its child are gone afterwards, even if it fails. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)
int scratch_setup(void **state);
int scratch_teardown(void **state);
/* Paths are valid until the test ends. Both writers create the directories on the way. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const void *bytes, size_t size);
const char *scratch_copy(const char *name, const char *fixture);

/* A fork of the test that has called `prepare`, unless NULL, and now sleeps. One at a time. */
pid_t child_start(void (*prepare)(void));
/* Kills it and leaves it a zombie. */
void child_kill(void);

/* Skips the test otherwise. */
void require_root(void);

GByteArray *fixture_bytes(const char *fixture);
Elf64_Shdr *elf_section_header(GByteArray *elf, const char *name);
struct image *image_of_file(const char *path, struct error *err);
/* An image that the process has mapped, by its name. */
struct image *image_in(pid_t pid, const char *name);

#endif
