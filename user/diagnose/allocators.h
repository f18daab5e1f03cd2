/* The last part of a remedy: who allocates, if --alloc has told, or else how to find out. */
#ifndef GCTRACE_DIAGNOSE_ALLOCATORS_H
#define GCTRACE_DIAGNOSE_ALLOCATORS_H

#include "diagnose/draft.h"

/*
 * Names the site with the most bytes, of those that have made an object of `least_object_bytes`.
 * Returns whether the summary has one.
 */
bool name_top_site(const struct subject *subject, struct draft *draft, uint64_t least_object_bytes);
/* The same, or else the command that would name it, if the runtime has one. */
void advise_on_allocations(const struct subject *subject, struct draft *draft,
			   uint64_t least_object_bytes);

#endif
