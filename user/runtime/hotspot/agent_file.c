#include "runtime/hotspot/agent_file.h"

#include "base/carried.h"
#include "jvmti/agent_state.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* Not a temporary folder, where a cleaner would remove the file and anyone could then make it. */
#define KEPT_IN "/var/lib/gctrace-agent"

/* Beside gctrace in the build directory, or where it is installed. */
static char *installed_path(struct error *err)
{
	static const char *const places[] = { ".", "../lib/gctrace" };
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *directory = g_path_get_dirname(self ? self : "/");

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_build_filename(directory, places[i], AGENT_FILE, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_canonicalize_filename(path, NULL);
	}
	fail(err, "%s is in neither %s nor %s/%s; install gctrace again", AGENT_FILE, directory,
	     directory, places[1]);
	return NULL;
}

GBytes *agent_file_bytes(struct error *err)
{
	if (carried_agent)
		return g_bytes_new_static(carried_agent, carried_agent_end - carried_agent);

	g_autofree char *path = installed_path(err);
	g_autoptr(GError) error = NULL;
	char *bytes;
	gsize size;

	if (!path)
		return NULL;
	if (g_file_get_contents(path, &bytes, &size, &error))
		return g_bytes_new_take(bytes, size);
	fail(err, "%s", error->message);
	return NULL;
}

/* It replaces an earlier copy in one step, and a JVM that has mapped that one keeps it. */
static bool write_out(const char *path, GBytes *agent, struct error *err)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;
	struct statvfs mount;

	if (g_mkdir_with_parents(folder, 0755) < 0 || statvfs(folder, &mount) < 0)
		return fail(err, "%s", g_strerror(errno));
	if (mount.f_flag & ST_NOEXEC)
		return fail(err, "it is mounted noexec");
	return g_file_set_contents_full(path, g_bytes_get_data(agent, NULL),
					(gssize)g_bytes_get_size(agent),
					G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error) ||
	       fail(err, "%s", error->message);
}

char *agent_file_path(struct error *err)
{
	if (!carried_agent)
		return installed_path(err);

	g_autoptr(GBytes) agent = agent_file_bytes(err);
	g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, agent);
	g_autofree char *path = g_strdup_printf(KEPT_IN "/%.12s/" AGENT_FILE, digest);
	/* The JVM may be any user's. */
	mode_t mask = umask(022);
	bool written = write_out(path, agent, err);

	umask(mask);
	if (written)
		return g_steal_pointer(&path);
	fail_in(err, "start the JVM yourself and use -p PID --agent, since the agent cannot be "
		     "kept in " KEPT_IN);
	return NULL;
}

char *agent_file_advice(struct error *err)
{
	if (carried_agent)
		return g_strdup("under `gctrace --agent -- COMMAND`");

	g_autofree char *path = installed_path(err);

	return path ? g_strconcat("with -agentpath:", path, NULL) : NULL;
}
