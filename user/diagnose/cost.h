/* Time that something took from the program, and arithmetic on it. */
#ifndef GCTRACE_DIAGNOSE_COST_H
#define GCTRACE_DIAGNOSE_COST_H

#include <stdint.h>

struct cost {
	uint64_t ns;
	uint64_t count;	     /* 0 where it is not known */
	uint64_t longest_ns; /* of one occurrence; the mean where nothing more is known */
};

/* Parts of one pause that add up, and things that may be the same stretch of time seen twice. */
struct cost cost_sum(struct cost a, struct cost b);
struct cost cost_greater(struct cost a, struct cost b);
/* `factor` is held to between 0 and 1. The count stays. */
struct cost cost_times(struct cost cost, double factor);
/* Shrunk in proportion, if it is more than that. */
struct cost cost_within(struct cost cost, uint64_t limit_ns);

static inline double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

/* a - b, or 0 if that would be negative. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

#endif
