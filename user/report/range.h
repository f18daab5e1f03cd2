/* A stretch of time on the records' clock, and where a record lies in it. */
#ifndef GCTRACE_REPORT_RANGE_H
#define GCTRACE_REPORT_RANGE_H

#include "model/instant.h"

/* It holds its begin, and not its end. */
struct range {
	uint64_t since_ns;
	uint64_t until_ns;
};

#define ALL_TIME ((struct range){ 0, UINT64_MAX })
/* To be widened by range_include(). */
#define NO_TIME ((struct range){ UINT64_MAX, 0 })

static inline uint64_t range_length_ns(struct range range)
{
	return range.until_ns > range.since_ns ? range.until_ns - range.since_ns : 0;
}

static inline struct range range_within(struct range range, struct range bounds)
{
	return (struct range){ MAX(range.since_ns, bounds.since_ns),
			       MIN(range.until_ns, bounds.until_ns) };
}

static inline void range_include(struct range *range, struct range more)
{
	range->since_ns = MIN(range->since_ns, more.since_ns);
	range->until_ns = MAX(range->until_ns, more.until_ns);
}

static inline bool range_contains(struct range range, struct range part)
{
	return range.since_ns <= part.since_ns && part.until_ns <= range.until_ns;
}

/* `other` may be an instant. */
static inline bool range_meets(struct range range, struct range other)
{
	return other.since_ns < range.until_ns &&
	       (other.since_ns >= range.since_ns || other.until_ns > range.since_ns);
}

/* From its begin to its end, which for most types of record are one instant. */
struct range range_of(const struct record *record);

/* "from A to B", "from A on" or "up to B". */
struct words range_words(struct range range);
#define RANGE(range) (range_words(range).text)

#endif
