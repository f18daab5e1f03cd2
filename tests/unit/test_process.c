#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_refused(pid_t pid, const char *reason)
{
	struct error err;

	assert_null(process_open(pid, &err));
	assert_contains(err.text, reason);
}

static void refuses_a_pid_that_does_not_exist(void **state G_GNUC_UNUSED)
{
	assert_refused(INT_MAX, "no such process");
	assert_refused(0, "no such process");
	assert_refused(-1, "no such process");
}

static void *open_own_thread(void *err)
{
	return process_open(gettid(), err);
}

static void names_the_process_of_a_thread_id(void **state G_GNUC_UNUSED)
{
	g_autofree char *advice = g_strdup_printf("use -p %d", getpid());
	struct error err;

	assert_null(g_thread_join(g_thread_new("opener", open_own_thread, &err)));
	assert_contains(err.text, advice);
}

static void refuses_a_zombie(void **state G_GNUC_UNUSED)
{
	pid_t pid = child_start(NULL);

	child_kill();
	assert_refused(pid, "zombie");
}

static void advises_sudo_for_another_users_process(void **state G_GNUC_UNUSED)
{
	struct process *process;
	struct error err;
	pid_t pid;

	require_root();
	pid = child_start(NULL);
	assert_int_equal(seteuid(NOBODY), 0);
	process = process_open(pid, &err);
	assert_int_equal(seteuid(0), 0);
	assert_null(process);
	assert_contains(err.text, "sudo");
}

static void sees_the_exit_and_reads_nothing_after_it(void **state G_GNUC_UNUSED)
{
	static const int marker = 42;
	g_autoptr(process_t) process = process_open(child_start(NULL), NULL);
	int value = 0;

	assert_false(process_exited(process));
	assert_true(process_read(process, (uintptr_t)&marker, &value, sizeof(value)));
	assert_int_equal(value, 42);
	child_kill();
	assert_true(process_exited(process));
	assert_false(process_read(process, (uintptr_t)&marker, &value, sizeof(value)));
}

static void reads_up_to_an_unmapped_page_and_no_further(void **state G_GNUC_UNUSED)
{
	size_t page = sysconf(_SC_PAGESIZE);
	g_autoptr(process_t) self = process_open(getpid(), NULL);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *word = memcpy(pages + page - 6, "Young", 6), out[8];
	g_autofree char *text = NULL;

	munmap(pages + page, page);
	assert_true(process_read(self, (uintptr_t)word, out, 6));
	assert_false(process_read(self, (uintptr_t)word, out, 7));
	assert_false(process_read(self, UINT64_MAX - 2, out, 8));
	text = process_read_text(self, (uintptr_t)word, 6);
	assert_string_equal(text, "Young");
	assert_null(process_read_text(self, (uintptr_t)word, 5));
	word[5] = '!';
	assert_null(process_read_text(self, (uintptr_t)word, 1000));
	munmap(pages, page);
}

static void take_awkward_name(void)
{
	prctl(PR_SET_NAME, "a) Z (\xff");
}

static void copes_with_any_command_name(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) process = process_open(child_start(take_awkward_name), NULL);
	g_autofree char *command = process_command(process);

	assert_true(g_str_has_prefix(command, "a) Z ("));
	assert_true(g_utf8_validate(command, -1, NULL));
	assert_null(strchr(command, '\n'));
}

static void enter_scratch_root(void)
{
	if (chroot(scratch_path("root")) < 0)
		_exit(1);
}

static void opens_paths_inside_the_process_root_only(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) process = NULL;
	char text[7] = "";
	int fd;

	require_root();
	scratch_write("root/file", "inside", 6);
	assert_int_equal(symlink("/file", scratch_path("root/absolute")), 0);
	assert_int_equal(symlink(scratch_write("outer", "", 0), scratch_path("root/escape")), 0);
	process = process_open(child_start(enter_scratch_root), NULL);
	fd = process_open_path(process, "/../absolute");
	assert_int_equal(read(fd, text, 6), 6);
	assert_string_equal(text, "inside");
	assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
	close(fd);
	assert_int_equal(process_open_path(process, "/escape"), -1);
	assert_int_equal(process_open_path(process, "../outer"), -1);
	assert_int_equal(errno, ENOENT);
}

static void opens_neither_a_fifo_nor_a_magic_link(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) self = process_open(getpid(), NULL);

	assert_int_equal(mkfifo(scratch_path("fifo"), 0600), 0);
	assert_int_equal(process_open_path(self, scratch_path("fifo")), -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(process_open_path(self, "/proc/self/exe"), -1);
	assert_int_equal(errno, ELOOP);
}

static void enter_shifted_time(void)
{
	static const char offset[] = "monotonic 1000 500";

	if (unshare(CLONE_NEWTIME) < 0 ||
	    write(open("/proc/self/timens_offsets", O_WRONLY), offset, strlen(offset)) < 0 ||
	    setns(open("/proc/self/ns/time_for_children", O_RDONLY), CLONE_NEWTIME) < 0)
		prctl(PR_SET_NAME, "unsupported");
}

static void reads_the_offset_of_a_time_namespace(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) process = process_open(child_start(enter_shifted_time), NULL);
	g_autofree char *command = process_command(process);

	if (strcmp(command, "unsupported") == 0) {
		g_clear_pointer(&process, process_unref);
		g_clear_pointer(&command, g_free);
		skip();
	}
	assert_int_equal(process_clock_offset_ns(process), 1000000000500);
}

static void lists_pids_in_order(void **state G_GNUC_UNUSED)
{
	g_autoptr(GArray) pids = process_list();
	bool has_self = false;
	pid_t last = 0;

	for (guint i = 0; i < pids->len; i++) {
		assert_true(g_array_index(pids, pid_t, i) > last);
		last = g_array_index(pids, pid_t, i);
		has_self |= last == getpid();
	}
	assert_true(has_self);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(refuses_a_pid_that_does_not_exist),
		scratch_test(names_the_process_of_a_thread_id),
		scratch_test(refuses_a_zombie),
		scratch_test(advises_sudo_for_another_users_process),
		scratch_test(sees_the_exit_and_reads_nothing_after_it),
		scratch_test(reads_up_to_an_unmapped_page_and_no_further),
		scratch_test(copes_with_any_command_name),
		scratch_test(opens_paths_inside_the_process_root_only),
		scratch_test(opens_neither_a_fifo_nor_a_magic_link),
		scratch_test(reads_the_offset_of_a_time_namespace),
		scratch_test(lists_pids_in_order),
	};

	return cmocka_run_group_tests_name("process", tests, NULL, NULL);
}
