/* What the user and the terminal ask of a format. A format ignores what it has no use for. */
#ifndef GCTRACE_OUTPUT_STYLE_H
#define GCTRACE_OUTPUT_STYLE_H

#include <stdbool.h>

struct group;

#define DEFAULT_WIDTH 120

struct style {
	unsigned int width; /* in columns; 0 is DEFAULT_WIDTH */
	bool colour;
	bool phases;		   /* phases and evacuation under each line */
	bool pids;		   /* a column for the pid, as there may be several */
	const char *runtime;	   /* a label for the record at hand, or NULL */
	const struct group *group; /* the workers that a summary adds up, or NULL */
};

#endif
