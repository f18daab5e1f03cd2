/* The processes that came and went untraced. */
#ifndef GCTRACE_SESSION_MISSED_H
#define GCTRACE_SESSION_MISSED_H

#include <stdint.h>

struct missed {
	uint64_t with_runtime;
	uint64_t unexamined;  /* they ended too soon to tell whether they had one */
	uint64_t lost_events; /* forks, execs and exits, whose processes may be in neither count */
};

#endif
