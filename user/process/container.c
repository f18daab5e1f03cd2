#include "process/container.h"

#include <string.h>

#define HEX "0123456789abcdef"
#define CONTAINER_ID_LENGTH 64
#define UUID_LENGTH 36
#define STATIC_POD_UID_LENGTH 32

/* Where containers are nested, the last name is the innermost. */
void container_describe(const char *cgroups, struct record *record)
{
	struct description *about = &record->description;

	for (const char *at = cgroups; at && *at;) {
		size_t hex = strspn(at, HEX);
		size_t uid = g_str_has_prefix(at, "pod") ? strspn(at + 3, HEX "-_") : 0;

		if (hex == CONTAINER_ID_LENGTH)
			about->container_id = record_keep(record, g_strndup(at, hex));
		/* systemd's names have "_" for "-". */
		if (uid == UUID_LENGTH || uid == STATIC_POD_UID_LENGTH)
			about->pod_uid =
				record_keep(record, g_strdelimit(g_strndup(at + 3, uid), "_", '-'));
		at += MAX(hex, 1);
	}
}
