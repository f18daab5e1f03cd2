/* One entry in full: what it is, its findings, its latest pauses and their histogram. */
#ifndef GCTRACE_TOP_DETAILS_H
#define GCTRACE_TOP_DETAILS_H

#include "output/text/writer.h"
#include "top/columns.h"

void details_put(const struct writer *writer, const struct entry *entry,
		 const struct showing *showing);

#endif
