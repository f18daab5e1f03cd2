/*
 * The kubelet records a container's names only after it has started, so a target may be attached
 * before they can be known. This looks for them again, less and less often, off the main thread.
 */
#ifndef GCTRACE_SESSION_LATE_NAMES_H
#define GCTRACE_SESSION_LATE_NAMES_H

#include "model/record.h"

struct late_names;

/*
 * `attached` has the `attach` records of the present targets. When more of a target's names are
 * found, the main loop calls `found`, which takes over a copy of its record that has them.
 */
struct late_names *late_names_new(const GPtrArray *attached,
				  void (*found)(struct record *attach, void *context),
				  void *context);
void late_names_free(struct late_names *names);
/* For each new target. */
void late_names_expect(struct late_names *names, const struct record *attach);

#endif
