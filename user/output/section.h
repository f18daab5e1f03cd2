/* What `gctrace report` prints about one target. It only borrows all that it points to. */
#ifndef GCTRACE_OUTPUT_SECTION_H
#define GCTRACE_OUTPUT_SECTION_H

#include "model/record.h"

struct section {
	uint64_t pid;
	const struct record *attach;  /* NULL if no log has it */
	const struct record *summary; /* NULL if there is nothing to make one from */
	const GPtrArray *notes;	      /* strings: what the summary rests on, and what it lacks */
};

#endif
