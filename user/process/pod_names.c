#include "process/pod_names.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define LOG_SUFFIX ".log"
/* The kubelet cuts a link's name to this length, suffix included, and the id goes first. */
#define LONGEST_LINK_NAME 255
/* With fewer digits, the link of another container in the pod could be taken for this one's. */
#define LEAST_ID_DIGITS 6

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* What the API server allows in a pod's name. The other two names allow less. */
static bool is_name(const char *text)
{
	return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-.")];
}

/* The three names in "A_B_C", or NULL. No name can have a "_" of its own. */
static GStrv split_names(const char *text)
{
	g_auto(GStrv) names = g_strsplit(text, "_", 4);

	if (g_strv_length(names) != 3 || !is_name(names[0]) || !is_name(names[1]) ||
	    !is_name(names[2]))
		return NULL;
	return g_steal_pointer(&names);
}

/* A link such as /host/var/log may be absolute, and then it means the node's root. */
static DIR *open_folder(int root_fd, const char *path)
{
	scoped_fd located = file_locate_in_root(root_fd, path, O_DIRECTORY);
	int fd = located < 0 ? -1 : openat(located, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder)
		file_close(&fd);
	return folder;
}

/* From NAMESPACE_POD_UID, if it has the wanted UID. */
static bool take_pod_folder(const char *name, struct record *record)
{
	struct kubernetes *found = &record->description.kubernetes;
	g_auto(GStrv) names = split_names(name);

	if (!names || g_strcmp0(names[2], found->pod_uid) != 0)
		return false;
	found->pod_namespace = record_text(record, names[0]);
	found->pod = record_text(record, names[1]);
	return true;
}

/* From POD_NAMESPACE_CONTAINER-ID.log, whose ending the caller has matched. */
static void take_whole_link(const char *name, const char *ending, struct record *record)
{
	struct kubernetes *found = &record->description.kubernetes;
	g_autofree char *start = g_strndup(name, strlen(name) - strlen(ending));
	g_auto(GStrv) names = split_names(start);

	if (!names)
		return;
	found->pod = record_text(record, names[0]);
	found->pod_namespace = record_text(record, names[1]);
	found->container = record_text(record, names[2]);
}

/* The path that a link leads to has the names in full, and the rest of its name has the id. */
static void take_cut_link(DIR *links, const char *name, struct record *record)
{
	struct kubernetes *found = &record->description.kubernetes;
	char path[PATH_MAX] = "";

	if (readlinkat(dirfd(links), name, path, sizeof(path) - 1) < 0)
		return;

	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	guint count = g_strv_length(parts);

	if (count < 3 || !is_name(parts[count - 2]) || !take_pod_folder(parts[count - 3], record))
		return;

	const char *container = parts[count - 2];
	g_autofree char *whole = g_strdup_printf("%s_%s_%s-%s", found->pod, found->pod_namespace,
						 container, found->container_id);
	size_t kept = LONGEST_LINK_NAME - strlen(LOG_SUFFIX);

	if (strlen(whole) - strlen(found->container_id) + LEAST_ID_DIGITS <= kept &&
	    !strncmp(whole, name, kept))
		found->container = record_text(record, container);
}

static void search_links(int root_fd, struct record *record)
{
	const struct kubernetes *found = &record->description.kubernetes;
	g_autoptr(DIR) links = open_folder(root_fd, "var/log/containers");
	g_autofree char *ending = g_strconcat("-", found->container_id, LOG_SUFFIX, NULL);

	for (struct dirent *entry; links && !found->container && (entry = readdir(links));) {
		if (g_str_has_suffix(entry->d_name, ending))
			take_whole_link(entry->d_name, ending, record);
		else if (strlen(entry->d_name) == LONGEST_LINK_NAME)
			take_cut_link(links, entry->d_name, record);
	}
}

static void search_pod_folders(int root_fd, struct record *record)
{
	g_autoptr(DIR) pods = open_folder(root_fd, "var/log/pods");

	for (struct dirent *entry; pods && (entry = readdir(pods));)
		if (take_pod_folder(entry->d_name, record))
			return;
}

void pod_names_find_in(const char *root, struct record *record)
{
	const struct kubernetes *found = &record->description.kubernetes;

	if (!found->container_id || found->container)
		return;

	scoped_fd root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root_fd < 0)
		return;
	search_links(root_fd, record);
	if (found->pod_uid && !found->pod)
		search_pod_folders(root_fd, record);
}

void pod_names_find(struct record *record)
{
	pod_names_find_in("/", record);
	pod_names_find_in("/host", record);
}

bool pod_names_are_missing(const struct description *about)
{
	const struct kubernetes *found = &about->kubernetes;

	return found->pod_uid && found->container_id && !found->container;
}
