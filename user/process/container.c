#include "process/container.h"

#include "process/pod_names.h"

#include <string.h>

#define HEX "0123456789abcdef"
#define CONTAINER_ID_LENGTH 64
#define UUID_LENGTH 36
#define STATIC_POD_UID_LENGTH 32

/*
 * Where containers are nested, the last ids are the innermost. But a process that may make cgroups
 * chooses those itself, so Kubernetes names are looked up by the first pod and the container in it.
 * From a cgroup namespace in the same pod, the path has no pod: "/../ID".
 */
static void read_line(const char *line, struct record *record, struct kubernetes *outermost)
{
	struct description *about = &record->description;
	/* systemd lets each user name the cgroups below user@UID.service. */
	const char *users_own = strstr(line, "/user@");

	for (const char *at = line; *at;) {
		size_t hex = strspn(at, HEX);
		size_t uid = g_str_has_prefix(at, "pod") ? strspn(at + 3, HEX "-_") : 0;
		bool is_trusted = !users_own || at < users_own;

		if (hex == CONTAINER_ID_LENGTH) {
			about->container_id = record_keep(record, g_strndup(at, hex));
			if (is_trusted && !outermost->container_id)
				outermost->container_id = about->container_id;
		}
		if (uid == UUID_LENGTH || uid == STATIC_POD_UID_LENGTH) {
			/* systemd's names have "_" for "-". */
			about->pod_uid =
				record_keep(record, g_strdelimit(g_strndup(at + 3, uid), "_", '-'));
			if (is_trusted && !outermost->pod_uid)
				*outermost = (struct kubernetes){ .pod_uid = about->pod_uid };
		}
		at += MAX(hex, 1);
	}
}

void container_identify(const char *cgroups, struct record *record)
{
	g_auto(GStrv) lines = g_strsplit(cgroups ?: "", "\n", -1);
	struct kubernetes *chosen = &record->description.kubernetes;

	for (char **line = lines; *line; line++) {
		struct kubernetes outermost = { 0 };

		read_line(*line, record, &outermost);
		if (!chosen->container_id)
			*chosen = outermost;
	}
}

void container_describe(const char *cgroups, struct record *record)
{
	container_identify(cgroups, record);
	pod_names_find(record);
}
