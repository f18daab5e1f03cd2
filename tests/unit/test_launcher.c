#include "elf/symbols.h"
#include "inject/launcher.h"
#include "support.h"

#include <errno.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ACTOR FIXTURES "/actor"
#define COMMAND(...) ((char *[]){ __VA_ARGS__, NULL })
#define PATIENCE_MS 10000

#define step_until(launcher, condition)                                                            \
	for (gint64 start_us = g_get_monotonic_time(); !(condition); step(launcher, start_us))

/* Looks at a process that is held. True releases it. */
typedef bool (*examine_fn)(pid_t pid, void *context);

static struct {
	examine_fn examine;
	void *context;
	GQueue held; /* pids */
} owner;

static void on_hold(pid_t pid, bool maybe_loading G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
	if (!g_queue_find(&owner.held, GINT_TO_POINTER(pid)))
		g_queue_push_tail(&owner.held, GINT_TO_POINTER(pid));
}

static void step(struct launcher *launcher, gint64 start_us)
{
	struct pollfd pending = { .fd = launcher_fd(launcher), .events = POLLIN };

	assert_true(g_get_monotonic_time() - start_us < PATIENCE_MS * 1000);
	/* Only when told to, so that a lost wake-up shows. */
	if (poll(&pending, 1, 5) > 0)
		launcher_step(launcher);
	for (pid_t pid; (pid = GPOINTER_TO_INT(g_queue_pop_head(&owner.held)));)
		launcher_resume(launcher, pid,
				owner.examine(pid, owner.context) ? HOLD_DONE : HOLD_NO_RUNTIME);
}

static bool keep_following(pid_t pid G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
	return false;
}

static struct launcher *start(char *const argv[], examine_fn examine, void *context)
{
	struct launcher *launcher;
	struct error err;

	owner.examine = examine;
	owner.context = context;
	g_queue_clear(&owner.held);
	launcher = launcher_start(argv, on_hold, NULL, &err);
	if (!launcher)
		fail_msg("%s", err.text);
	return launcher;
}

static int finish(struct launcher *launcher)
{
	int status;

	step_until(launcher, launcher_ended(launcher, &status));
	launcher_free(launcher);
	return status;
}

static int run(char *const argv[])
{
	return finish(start(argv, keep_following, NULL));
}

/* How many of its threads have `line` in their status. */
static int threads_with(pid_t pid, const char *line)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) directory = g_dir_open(tasks, 0, NULL);
	const char *tid;
	int count = 0;

	while (directory && (tid = g_dir_read_name(directory))) {
		g_autofree char *path = g_build_filename(tasks, tid, "status", NULL);
		g_autofree char *status = NULL;

		count += g_file_get_contents(path, &status, NULL, NULL) && strstr(status, line);
	}
	return count;
}

static void reports_the_status_as_a_shell_does(void **state G_GNUC_UNUSED)
{
	assert_int_equal(run(COMMAND("sh", "-c", "exit 7")), 7);
	assert_int_equal(run(COMMAND("sh", "-c", "kill -TERM $$")), 128 + SIGTERM);
}

static void assert_refused(const char *command, int cause, const char *reason)
{
	struct error err;

	assert_null(launcher_start(COMMAND((char *)command), on_hold, NULL, &err));
	assert_int_equal(errno, cause);
	assert_contains(err.text, reason);
}

static void explains_a_command_that_cannot_run(void **state G_GNUC_UNUSED)
{
	assert_refused("gctrace-no-such-command", ENOENT, "command not found");
	assert_refused(scratch_write("plain", "", 0), EACCES, "plain: cannot execute it");
}

static void passes_on_a_fault_that_the_command_handles(void **state G_GNUC_UNUSED)
{
	assert_int_equal(run(COMMAND(ACTOR, "handle-fault")), SIGSEGV);
}

static void follows_an_exec_from_a_second_thread(void **state G_GNUC_UNUSED)
{
	assert_int_equal(run(COMMAND(ACTOR, "exec-in-thread")), 9);
}

static void sees_an_exit_in_the_middle_of_starting_threads(void **state G_GNUC_UNUSED)
{
	for (int i = 0; i < 30; i++)
		assert_int_equal(run(COMMAND(ACTOR, "exit-while-starting-threads")), 0);
}

/* Logs "x" before libc is mapped, and afterwards how many threads the actor has run. */
static bool log_progress(pid_t pid, void *log)
{
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autoptr(GPtrArray) mappings = mappings_read(process, NULL);
	g_autoptr(image_t) image = NULL;
	g_autoptr(symbols_t) symbols = NULL;
	int threads_run;

	if (!mappings_find(mappings, "actor"))
		return false;
	/* Time for a thread that was not held to give itself away. */
	g_usleep(10000);
	image = image_in(pid, "actor");
	assert_int_equal(image_bias(image), 0);
	symbols = symbols_load_mapped(image, process, NULL);
	assert_true(process_read(process, symbols_address(symbols, "actor_threads_run"),
				 &threads_run, sizeof(threads_run)));
	g_string_append_c(log, mappings_find(mappings, "libc.so*") ? '0' + threads_run : 'x');
	return false;
}

static void holds_at_exec_after_loading_and_before_each_thread(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) log = NULL;
	struct launcher *launcher;

	require_root();
	log = g_string_new(NULL);
	launcher = start(COMMAND(ACTOR, "three-threads"), log_progress, log);
	assert_string_equal(log->str, "");
	assert_int_equal(finish(launcher), 0);
	assert_string_equal(log->str, "x0012");
}

static bool release_each_actor(pid_t pid, void *releases)
{
	bool ready = threads_with(pid, "Name:\tactor\n") > 1;

	*(int *)releases += ready;
	return ready;
}

static void keeps_following_a_shell_after_releasing_its_child(void **state G_GNUC_UNUSED)
{
	char script[] = "\"$0\" three-threads; \"$0\" three-threads";
	int releases = 0;

	assert_int_equal(
		finish(start(COMMAND("sh", "-c", script, ACTOR), release_each_actor, &releases)),
		0);
	assert_int_equal(releases, 2);
}

static bool release_at_four_threads(pid_t pid, void *context G_GNUC_UNUSED)
{
	return threads_with(pid, "Name:") == 4;
}

static void detaches_from_every_thread_when_the_hold_is_done(void **state G_GNUC_UNUSED)
{
	struct launcher *launcher =
		start(COMMAND(ACTOR, "idle-threads"), release_at_four_threads, NULL);

	step_until(launcher, threads_with(launcher_pid(launcher), "TracerPid:\t0\n") == 4);
	kill(launcher_pid(launcher), SIGTERM);
	assert_int_equal(finish(launcher), 128 + SIGTERM);
}

static bool release_at_once(pid_t pid G_GNUC_UNUSED, void *holds)
{
	return ++*(int *)holds == 1;
}

static void catches_a_released_process_and_lets_it_go_again(void **state G_GNUC_UNUSED)
{
	int holds = 0;
	struct launcher *launcher = start(COMMAND(ACTOR, "idle-threads"), release_at_once, &holds);
	pid_t pid = launcher_pid(launcher);

	step_until(launcher, threads_with(pid, "TracerPid:\t0\n") == 4);
	assert_true(launcher_catch(launcher, pid));
	assert_int_equal(threads_with(pid, "TracerPid:\t0\n"), 3);
	step_until(launcher, threads_with(pid, "TracerPid:\t0\n") == 4);
	assert_int_equal(holds, 2);
	kill(pid, SIGTERM);
	assert_int_equal(finish(launcher), 128 + SIGTERM);
}

static void releases_a_process_whose_hold_was_never_ended(void **state G_GNUC_UNUSED)
{
	struct launcher *launcher = start(COMMAND("true"), keep_following, NULL);

	launcher_step(launcher);
	assert_int_equal(g_queue_get_length(&owner.held), 1);
	g_queue_clear(&owner.held);
	launcher_release(launcher);
	assert_int_equal(finish(launcher), 0);
}

static void releases_everything_on_request_and_still_sees_the_end(void **state G_GNUC_UNUSED)
{
	struct launcher *launcher = start(COMMAND(ACTOR, "idle-threads"), keep_following, NULL);
	pid_t pid = launcher_pid(launcher);

	step_until(launcher, threads_with(pid, "State:\tS") == 4);
	launcher_release(launcher);
	assert_int_equal(threads_with(pid, "TracerPid:\t0\n"), 4);
	kill(pid, SIGTERM);
	assert_int_equal(finish(launcher), 128 + SIGTERM);
}

static void keeps_a_stopped_command_stopped_until_it_is_continued(void **state G_GNUC_UNUSED)
{
	char *mark = (char *)scratch_path("mark");
	struct launcher *launcher =
		start(COMMAND("sh", "-c", ": >\"$0\"; kill -STOP $$; exit 5", mark), keep_following,
		      NULL);
	gint64 until_us;

	step_until(launcher, access(mark, F_OK) == 0);
	until_us = g_get_monotonic_time() + 300000;
	step_until(launcher, g_get_monotonic_time() > until_us);
	assert_false(launcher_ended(launcher, NULL));
	kill(launcher_pid(launcher), SIGCONT);
	assert_int_equal(finish(launcher), 5);
}

static bool die_at_hold(pid_t pid G_GNUC_UNUSED, void *holds_left)
{
	if (--*(int *)holds_left == 0)
		raise(SIGKILL);
	return false;
}

static void the_command_outlives_an_owner_killed_during_any_hold(void **state G_GNUC_UNUSED)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* At the exec, after loading, and at a new thread. */
	for (int holds = 1; holds <= 3; holds++) {
		pid_t killed = fork();
		int status;

		if (killed == 0)
			_exit(finish(start(COMMAND(ACTOR, "three-threads"), die_at_hold, &holds)));
		assert_int_equal(waitpid(killed, &status, 0), killed);
		assert_int_equal(status, SIGKILL);
		assert_true(wait(&status) > 0);
		assert_int_equal(status, 0);
	}
	prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static void leaves_other_children_for_their_owner_to_reap(void **state G_GNUC_UNUSED)
{
	pid_t other = child_start(NULL);

	child_kill();
	assert_int_equal(run(COMMAND("true")), 0);
	assert_int_equal(threads_with(other, "State:\tZ"), 1);
}

static void gives_the_command_the_original_signal_state(void **state G_GNUC_UNUSED)
{
	g_autofree char *status = NULL;
	struct launcher *launcher;
	char *wanted;

	signal(SIGCHLD, SIG_IGN);
	assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
	wanted = strstr(status, "SigBlk:");
	*strstr(wanted, "SigCgt:") = '\0';
	launcher = start(COMMAND(ACTOR), keep_following, NULL);
	assert_int_equal(threads_with(launcher_pid(launcher), wanted), 1);
	assert_int_equal(finish(launcher), 0);
	assert_ptr_equal(signal(SIGCHLD, SIG_DFL), SIG_IGN);
}

static void pretend_sudo(unsigned int uid, unsigned int gid)
{
	char number[16];

	g_snprintf(number, sizeof(number), "%u", uid);
	setenv("SUDO_UID", number, 1);
	g_snprintf(number, sizeof(number), "%u", gid);
	setenv("SUDO_GID", number, 1);
}

/* One with a supplementary group, if the machine has any. */
static const struct passwd *pick_account(void)
{
	const struct passwd *account = NULL;
	const struct group *group;

	while (!account && (group = getgrent())) {
		if (group->gr_mem[0] && strcmp(group->gr_mem[0], "root") != 0)
			account = getpwnam(group->gr_mem[0]);
	}
	endgrent();
	return account ?: getpwuid(NOBODY);
}

static void runs_as_the_user_who_called_sudo(void **state G_GNUC_UNUSED)
{
	char script[] = "test \"$(id) $HOME $USER $LOGNAME\" = \"$(id \"$0\") $1 $0 $0\"";
	g_autofree char *name = NULL, *home = NULL;
	const struct passwd *account;

	require_root();
	account = pick_account();
	name = g_strdup(account->pw_name);
	home = g_strdup(account->pw_dir);
	pretend_sudo(account->pw_uid, account->pw_gid);
	assert_int_equal(run(COMMAND("sh", "-c", script, name, home)), 0);
	pretend_sudo(54321, 54322);
	assert_int_equal(
		run(COMMAND("sh", "-c", "test \"$(id -u) $(id -G) $HOME\" = '54321 54322 /'")), 0);
	unsetenv("SUDO_UID");
}

static void refuses_a_malformed_sudo_uid(void **state G_GNUC_UNUSED)
{
	static const char *const malformed[] = { "", "12x", "-1", "4294967295", "4294967296" };

	require_root();
	pretend_sudo(NOBODY, NOBODY);
	for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++) {
		setenv("SUDO_UID", malformed[i], 1);
		assert_refused("true", 0, "SUDO_UID is");
	}
	unsetenv("SUDO_UID");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(reports_the_status_as_a_shell_does),
		scratch_test(explains_a_command_that_cannot_run),
		scratch_test(passes_on_a_fault_that_the_command_handles),
		scratch_test(follows_an_exec_from_a_second_thread),
		scratch_test(sees_an_exit_in_the_middle_of_starting_threads),
		scratch_test(holds_at_exec_after_loading_and_before_each_thread),
		scratch_test(keeps_following_a_shell_after_releasing_its_child),
		scratch_test(detaches_from_every_thread_when_the_hold_is_done),
		scratch_test(catches_a_released_process_and_lets_it_go_again),
		scratch_test(releases_a_process_whose_hold_was_never_ended),
		scratch_test(releases_everything_on_request_and_still_sees_the_end),
		scratch_test(keeps_a_stopped_command_stopped_until_it_is_continued),
		scratch_test(the_command_outlives_an_owner_killed_during_any_hold),
		scratch_test(leaves_other_children_for_their_owner_to_reap),
		scratch_test(gives_the_command_the_original_signal_state),
		scratch_test(runs_as_the_user_who_called_sudo),
		scratch_test(refuses_a_malformed_sudo_uid),
	};

	/* `sudo make test` sets it, and the fixtures may be out of that user's reach. */
	unsetenv("SUDO_UID");
	return cmocka_run_group_tests_name("launcher", tests, NULL, NULL);
}
