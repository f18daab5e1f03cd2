/* Reading a command line. What is wrong with it is printed here; the caller exits EXIT_USAGE. */
#ifndef GCTRACE_CLI_OPTIONS_H
#define GCTRACE_CLI_OPTIONS_H

#include "cli/option_table.h"
#include "output/format.h"

#define EXIT_USAGE 2

#define FLAG_MEMBER(name, ...) gboolean name;
#define VALUE_MEMBER(name, ...) char *name;
#define VALUES_MEMBER(name, ...) char **name;

/* What was given: a member for each row of option_table.h, false or NULL if it was left out. */
struct options {
	OPTIONS(FLAG_MEMBER, VALUE_MEMBER, VALUES_MEMBER)
	const struct format *output_format; /* by --json or the like, or else the default */
	char **operands;		    /* ends with NULL; is NULL itself if there are none */
};

struct usage {
	enum command_bit command;
	const char *arguments; /* after "[OPTION...]" in the help */
	const char *summary;
	const char *examples;
	bool takes_operands;
};

/* Handles --help. Call it once; the result lasts until the exit. NULL after an error. */
const struct options *parse_options(const struct usage *usage, int argc, char **argv);
/* Prints the complaint with a pointer to --help, and returns false. */
bool usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
