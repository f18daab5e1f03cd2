/* How much a delay must cost the program before its users feel it. Every rule goes by this. */
#ifndef GCTRACE_DIAGNOSE_SEVERITY_H
#define GCTRACE_DIAGNOSE_SEVERITY_H

#include "base/clock.h"
#include "diagnose/cost.h"
#include "model/finding.h"

/* One delay of this length is felt. It is also G1's default goal for a whole pause. */
#define FELT_ONCE_NS (200 * NS_PER_MS)
/* The usual timeout of a health check or a client. */
#define FAILING_ONCE_NS (10 * NS_PER_S)
/* Fewer occurrences than this are an accident, and have no rate. */
#define RECURRING 3

/*
 * The shares of the time traced from which a recurring delay is felt.
 *
 * What need not happen at all is held to the first: a program that stands still for a hundredth of
 * the time has that in its 99th percentile. The second is for what every shared machine and every
 * start has a little of. The third is for the collector's own work, and is twice the share that G1
 * sizes its heap for (GCTimeRatio=12).
 */
#define AVOIDABLE_SHARE 0.01
#define EVERYDAY_SHARE 0.05
#define OVERHEAD_SHARE 0.15

/* Avoidable cycles that run for this share of the time keep a CPU busy for nothing. */
#define NEEDLESS_CYCLES_SHARE 0.5

/* Removing a smaller part than this would leave the pauses much as they are. */
#define GOOD_PART (1.0 / 3)

/* `felt_share` is one of the three shares. */
enum severity severity_for(struct cost cost, uint64_t traced_ns, double felt_share);

#endif
