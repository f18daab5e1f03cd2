/* The workers of one command, as a summary for people shows them. */
#ifndef GCTRACE_OUTPUT_GROUP_H
#define GCTRACE_OUTPUT_GROUP_H

#include "model/record.h"

#define WORST_WORKERS 8

struct worker {
	uint64_t pid;
	uint64_t cost_ns;
	uint64_t traced_ns;
	uint64_t stopped_ns;
	struct maybe stalled_ns;
	uint64_t pauses;
	uint64_t longest_ns;
};

struct group {
	uint64_t workers;
	struct record *summary; /* of them all; NULL while there are none */
	struct worker worst[WORST_WORKERS];
};

/* The summary is only lent. */
void group_add(struct group *group, const struct record *summary);

#endif
