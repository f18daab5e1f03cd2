#include "process/overlay.h"

#include "base/file.h"
#include "process/mounts.h"
#include "process/page_identity.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

bool overlay_is_copy(const struct process *process, const struct mapping *mapping, int fd)
{
	struct statfs filesystem;

	return fstatfs(fd, &filesystem) == 0 && filesystem.f_type == OVERLAYFS_SUPER_MAGIC &&
	       page_identity(process, mapping, fd) == PAGES_DIFFER;
}

/* The words of the first overlay among a process's mounts that has `text` as word `index`. */
static GStrv find_overlay(const struct process *process, enum mount_word index, const char *text)
{
	g_autofree char *mounts = process_read_file(process, "mountinfo", NULL);
	char *rest = mounts;

	for (GStrv mount; (mount = mounts_next(&rest, "overlay")); g_strfreev(mount))
		if (!strcmp(mount[index], text))
			return mount;
	return NULL;
}

/* What follows `directory` in `path`, or NULL. */
static const char *below(const char *directory, const char *path)
{
	size_t length = strcmp(directory, "/") ? strlen(directory) : 0;

	return path && !strncmp(path, directory, length) && strchr("/", path[length])
		       ? path + length
		       : NULL;
}

/* The mapped file's path from the top of the overlay, which is its path in a layer too; or NULL. */
static char *path_in_layer(const struct process *process, const struct mapping *mapping,
			   GStrv mount)
{
	g_autofree char *mount_root = g_strcompress(mount[MOUNT_ROOT]);
	g_autofree char *mount_point = g_strcompress(mount[MOUNT_POINT]);
	char root[PATH_MAX] = "";

	/* After a chroot, the paths of mappings begin with the root, and mount points do not. */
	if (readlinkat(process_dirfd(process), "root", root, sizeof(root) - 1) < 0)
		return NULL;

	const char *rest = below(mount_point, below(root, mapping->path));

	return rest ? g_strconcat(mount_root, rest, NULL) : NULL;
}

/* In the value of lowerdir=, a colon parts two layers, unless a backslash comes before it. */
static void add_layers(GPtrArray *layers, const char *list)
{
	while (*list) {
		GString *layer = g_string_new(NULL);

		for (; *list && *list != ':'; list++) {
			list += *list == '\\' && list[1];
			g_string_append_c(layer, *list);
		}
		list += *list == ':';
		g_ptr_array_add(layers, g_string_free(layer, FALSE));
	}
}

/* The directories of an overlay's lower layers, from the top. */
static GPtrArray *lower_layers(GStrv mount)
{
	g_auto(GStrv) options = g_strsplit(mount_options(mount), ",", -1);
	GPtrArray *layers = g_ptr_array_new_with_free_func(g_free);

	for (char **escaped = options; *escaped; escaped++) {
		g_autofree char *option = g_strcompress(*escaped);

		if (g_str_has_prefix(option, "lowerdir="))
			add_layers(layers, strchr(option, '=') + 1);
		else if (g_str_has_prefix(option, "lowerdir+="))
			g_ptr_array_add(layers, g_strdup(strchr(option, '=') + 1));
	}
	return layers;
}

struct wanted {
	const struct process *process;
	const struct mapping *mapping;
	const char *device; /* the overlay's, which is the same in every mount namespace */
	const char *path;
};

/*
 * A target may mount an overlay of its own, and so choose what its mountinfo calls a layer. A layer
 * is therefore looked for only inside the root of the process whose mountinfo names it.
 */
static int open_as_seen_by(const struct process *viewer, const struct wanted *wanted)
{
	g_auto(GStrv) mount = find_overlay(viewer, MOUNT_DEVICE, wanted->device);
	g_autoptr(GPtrArray) layers = mount ? lower_layers(mount) : NULL;
	scoped_fd root = mount ? process_open_root(viewer) : -1;

	for (guint i = 0; root >= 0 && i < layers->len; i++) {
		scoped_fd layer = file_locate_in_root(root, layers->pdata[i], O_DIRECTORY);
		scoped_fd fd = layer < 0 ? -1 : file_open_in_root(layer, wanted->path);

		if (fd >= 0 && page_identity(wanted->process, wanted->mapping, fd) == PAGES_SAME)
			return g_steal_fd(&fd);
	}
	return -1;
}

int overlay_open_original(const struct process *process, const struct mapping *mapping, int copy)
{
	struct statx status = { 0 };

	statx(copy, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_MNT_ID, &status);

	g_autofree char *id = g_strdup_printf("%llu", status.stx_mnt_id);
	g_auto(GStrv) mount = find_overlay(process, MOUNT_ID, id);
	g_autofree char *path = mount ? path_in_layer(process, mapping, mount) : NULL;

	if (!path)
		return -1;

	const struct wanted wanted = { process, mapping, mount[MOUNT_DEVICE], path };
	/* In a container that shares the host's pids, pid 1 has the host's mounts. */
	const pid_t others[] = { getpid(), 1 };
	int fd = open_as_seen_by(process, &wanted);

	for (size_t i = 0; fd < 0 && i < G_N_ELEMENTS(others); i++) {
		g_autoptr(process_t) viewer = process_open(others[i], NULL);

		fd = viewer ? open_as_seen_by(viewer, &wanted) : -1;
	}
	return fd;
}
