/* What a rule is given: one target's records, and what follows from them for every rule. */
#ifndef GCTRACE_DIAGNOSE_SUBJECT_H
#define GCTRACE_DIAGNOSE_SUBJECT_H

#include "diagnose/severity.h"
#include "diagnose/totals.h"

struct subject {
	uint64_t pid;
	const struct description *about;
	const struct summary *summary;
	const struct profile *profile;
	unsigned int jdk; /* of HotSpot: 8, 11, 17, ...; else 0 */

	/* Of the stretch that is being judged, which ends with the summary. */
	const struct cost *totals; /* by enum total */
	uint64_t since_ns;	   /* its begin, on the records' clock */

	/* What the findings so far have left of the collector's own time in pauses. */
	uint64_t unclaimed_ns;
	bool heap_is_thrashing; /* `heap_full` holds, and has symptoms */
};

/* All three must outlive the subject. */
struct subject subject_of(const struct description *about, const struct record *summary,
			  const struct totals *totals);

bool uses(const struct subject *subject, const char *collector);
/* Whether its collector does nearly all of its work while the program runs. */
bool is_concurrent(const struct subject *subject);

double share_of_time(const struct subject *subject, uint64_t ns);
enum severity severity_in(const struct subject *subject, struct cost cost, double felt_share);
/* That of concurrent cycles which need not run, whatever their pauses cost. */
enum severity severity_of_cycles(const struct subject *subject, struct cost cycles);

/* Time in pauses, less the share of them that the machine or a late thread took. */
struct cost own_part(const struct subject *subject, struct cost in_pauses);
/* That of the collections with one cause, and of the pauses of the cycles that it started. */
struct cost cost_of_cause(const struct subject *subject, enum total cause);
/* Stalls, which are summed over threads, as wall time and less the machine's delays. */
struct cost stall_cost(const struct subject *subject, enum total kind);
/* The severity of one cause of long pauses. It counts only if it is a good part of them. */
enum severity severity_in_pauses(const struct subject *subject, struct cost cost,
				 double felt_share);

/* The longest wait of a cause, in a pause that has ended or is open. Empty if there is none. */
const struct long_wait *wait_in_pauses(const struct subject *subject, enum gctrace_delay cause);
/* The same at any time. */
const struct long_wait *wait_at_any_time(const struct subject *subject,
					 enum gctrace_process_delay kind);
/* Whether the name of one of the kernel's functions that it slept in has this part. */
bool slept_in(const struct long_wait *wait, const char *part);

#endif
