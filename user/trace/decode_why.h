/* Puts the kernel's explanation of a pause into words. */
#ifndef GCTRACE_TRACE_DECODE_WHY_H
#define GCTRACE_TRACE_DECODE_WHY_H

#include "model/record.h"

/* `why` is part of `record`. Without `has_waits`, the explanation ends before its waits. */
void decode_why(struct record *record, struct why *why, const struct explanation *explanation,
		bool has_waits);
/* Adds its holders of the CPU to those that a later decode_why() ranks. */
void decode_holders(struct record *record, struct why *why, const struct explanation *explanation);
/* Sets a summary's `delays` from those of a slot. */
void decode_delays(struct record *record, const struct process_delay *delays);

#endif
