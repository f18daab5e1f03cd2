/* Who a launched command runs as. Under sudo, that is the user who called it.
 */
#ifndef GCTRACE_INJECT_IDENTITY_H
#define GCTRACE_INJECT_IDENTITY_H

#include "base/error.h"

#include <glib.h>
#include <sys/types.h>

typedef struct identity {
	bool from_sudo; /* if not, the command keeps our ids and the next four are unset */
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	int group_count;
	char **environment;
} identity_t;

/* Does all the look-ups, which are not safe after fork(). */
struct identity *identity_for_command(struct error *err);
void identity_free(struct identity *identity);

/* For good. Safe after fork(). False with errno set. */
bool identity_assume(const struct identity *identity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(identity_t, identity_free)

#endif
