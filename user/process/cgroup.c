#include "process/cgroup.h"

#include "process/mounts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#define UP "/.."

/* A cgroup, from which one can walk up to the top of its mount. */
struct cgroup {
	bool v2;
	char *mount_point;
	char *mount_root; /* the cgroup that is mounted there, or "" for the root */
	char *name;	  /* as in /proc/PID/cgroup */
};

static void cgroup_clear(struct cgroup *cgroup)
{
	g_free(cgroup->mount_point);
	g_free(cgroup->mount_root);
	g_free(cgroup->name);
}

typedef struct cgroup cgroup_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cgroup_t, cgroup_clear)

static bool lists(const char *comma_separated, const char *word)
{
	g_auto(GStrv) words = g_strsplit(comma_separated, ",", -1);

	return g_strv_contains((const char *const *)words, word);
}

/* A controller that no v1 hierarchy has belongs to v2, whose line lists none. */
static void find_name(const struct process *process, const char *controller, struct cgroup *cgroup)
{
	g_autofree char *text = process_read_file(process, "cgroup", NULL);
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) parts = g_strsplit(*line, ":", 3);

		if (g_strv_length(parts) < 3 ||
		    (*parts[1] ? !lists(parts[1], controller) : !!cgroup->name))
			continue;
		g_free(cgroup->name);
		cgroup->name = g_strdup(parts[2]);
		cgroup->v2 = !*parts[1];
	}
}

static bool is_within(const char *name, const char *root)
{
	return g_str_has_prefix(name, root) && strchr("/", name[strlen(root)]);
}

/* Empty if it cannot be read. Free with g_free(). */
static char *text_of(const char *path)
{
	char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* How many times a name begins with "/..", which leads out of gctrace's own cgroup namespace. */
static size_t steps_up(const char *name)
{
	size_t steps = 0;

	while (is_within(name + steps * strlen(UP), UP))
		steps++;
	return steps;
}

static bool has_process(const char *folder, pid_t pid)
{
	g_autofree char *path = g_build_filename(folder, "cgroup.procs", NULL);
	g_autofree char *text = text_of(path);
	g_autofree char *lines = g_strconcat("\n", text, NULL);
	g_autofree char *wanted = g_strdup_printf("\n%d\n", pid);

	return strstr(lines, wanted);
}

/* The path FOLDER/ANY/.../TAIL, with `depth` unknown names, of the cgroup that has the process. */
static char *search_below(const char *folder, size_t depth, const char *tail, pid_t pid)
{
	if (!depth) {
		g_autofree char *path = g_strconcat(folder, tail, NULL);

		return has_process(path, pid) ? g_steal_pointer(&path) : NULL;
	}

	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	char *found = NULL;

	for (const char *name; entries && !found && (name = g_dir_read_name(entries));) {
		g_autofree char *below = g_build_filename(folder, name, NULL);

		found = search_below(below, depth - 1, tail, pid);
	}
	return found;
}

/*
 * In a container with a cgroup namespace, a mount of the host's cgroups has the root "/../../..",
 * and another container's name is like "/../../POD/ID". Neither says what lies between the two.
 */
static bool find_from_namespace(const char *mount_point, size_t mount_steps, pid_t pid,
				struct cgroup *cgroup)
{
	size_t steps = steps_up(cgroup->name);
	g_autofree char *path = steps <= mount_steps
					? search_below(mount_point, mount_steps - steps,
						       cgroup->name + steps * strlen(UP), pid)
					: NULL;

	if (!path)
		return false;
	g_free(cgroup->name);
	cgroup->name = g_strdup(path[strlen(mount_point)] ? path + strlen(mount_point) : "/");
	return true;
}

static bool find_cgroup(const struct process *process, const char *controller,
			struct cgroup *cgroup)
{
	find_name(process, controller, cgroup);
	if (!cgroup->name)
		return false;

	g_autofree char *mounts = text_of("/proc/self/mountinfo");

	for (char *rest = mounts;;) {
		g_auto(GStrv) mount = mounts_next(&rest, cgroup->v2 ? "cgroup2" : "cgroup");

		if (!mount)
			return false;
		if (!cgroup->v2 && !lists(mount_options(mount), controller))
			continue;

		g_autofree char *root =
			g_strcompress(strcmp(mount[MOUNT_ROOT], "/") ? mount[MOUNT_ROOT] : "");
		g_autofree char *mount_point = g_strcompress(mount[MOUNT_POINT]);
		size_t steps = steps_up(root);

		if (steps && !root[steps * strlen(UP)]) {
			if (!find_from_namespace(mount_point, steps, process_pid(process), cgroup))
				continue;
			*root = '\0';
		} else if (!is_within(cgroup->name, root) || steps_up(cgroup->name) != steps) {
			continue;
		}
		cgroup->mount_point = g_steal_pointer(&mount_point);
		cgroup->mount_root = g_steal_pointer(&root);
		return true;
	}
}

static bool go_up(struct cgroup *cgroup)
{
	char *slash = strrchr(cgroup->name, '/');

	if (!slash || !slash[1] || strlen(cgroup->name) <= strlen(cgroup->mount_root))
		return false;
	slash[slash == cgroup->name] = '\0';
	return true;
}

static char *path_of(const struct cgroup *cgroup, const char *file)
{
	return g_build_filename(cgroup->mount_point, cgroup->name + strlen(cgroup->mount_root),
				file, NULL);
}

/* One word of a file. 0 for "max", for -1, and for a file that is not there. */
static uint64_t number_in(const struct cgroup *cgroup, const char *file, guint word)
{
	g_autofree char *path = path_of(cgroup, file);
	g_autofree char *text = NULL;
	guint64 number = 0;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return 0;

	g_auto(GStrv) words = g_strsplit(g_strchomp(text), " ", -1);

	if (word < g_strv_length(words))
		g_ascii_string_to_unsigned(words[word], 10, 0, G_MAXUINT64, &number, NULL);
	return number;
}

static const char *name_for(struct record *owner, const struct cgroup *cgroup)
{
	return record_keep(owner, g_utf8_make_valid(cgroup->name, -1));
}

static void find_cpu_limit(struct cgroup *cgroup, struct record *owner, struct limits *limits)
{
	double least = G_MAXDOUBLE;

	do {
		uint64_t quota_us =
			number_in(cgroup, cgroup->v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
		uint64_t period_us = cgroup->v2 ? number_in(cgroup, "cpu.max", 1)
						: number_in(cgroup, "cpu.cfs_period_us", 0);

		if (!quota_us || !period_us || (double)quota_us / (double)period_us >= least)
			continue;
		least = (double)quota_us / (double)period_us;
		limits->cpu_cgroup = name_for(owner, cgroup);
		limits->cpu_quota_us = known(quota_us);
		limits->cpu_period_us = known(period_us);
	} while (go_up(cgroup));
}

static void find_memory_limit(struct cgroup *cgroup, struct record *owner, struct limits *limits)
{
	/* v1 writes "no limit" as a number just below 2^63. */
	uint64_t least = 1ULL << 62;

	do {
		uint64_t bytes =
			number_in(cgroup, cgroup->v2 ? "memory.max" : "memory.limit_in_bytes", 0);

		if (!bytes || bytes >= least)
			continue;
		least = bytes;
		limits->memory_cgroup = name_for(owner, cgroup);
		limits->memory_bytes = known(bytes);
	} while (go_up(cgroup));
}

void cgroup_limits(const struct process *process, struct record *owner, struct limits *limits)
{
	g_auto(cgroup_t) cpu = { 0 };
	g_auto(cgroup_t) memory = { 0 };

	if (find_cgroup(process, "cpu", &cpu))
		find_cpu_limit(&cpu, owner, limits);
	if (find_cgroup(process, "memory", &memory))
		find_memory_limit(&memory, owner, limits);
}

/* A v1 mount's options name its controllers, or have its "name=". */
static unsigned int hierarchy_with(const char *options)
{
	g_autofree char *text = text_of("/proc/self/cgroup");
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit_set(*line, ":,", 3);

		if (g_strv_length(words) == 3 && lists(options, words[1]))
			return (unsigned int)strtoul(words[0], NULL, 10);
	}
	return 0;
}

unsigned int cgroup_hierarchy(dev_t device)
{
	g_autofree char *wanted = g_strdup_printf("%u:%u", major(device), minor(device));
	g_autofree char *mounts = text_of("/proc/self/mountinfo");

	for (char *rest = mounts;;) {
		g_auto(GStrv) mount = mounts_next(&rest, "cgroup");

		if (!mount)
			return 0;
		if (!strcmp(mount[MOUNT_DEVICE], wanted))
			return hierarchy_with(mount_options(mount));
	}
}
