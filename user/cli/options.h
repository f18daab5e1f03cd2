/* Reading a command line. What is wrong with it is printed here; the caller exits EXIT_USAGE. */
#ifndef GCTRACE_CLI_OPTIONS_H
#define GCTRACE_CLI_OPTIONS_H

#include "runtime/runtime.h"

struct usage {
	const char *arguments; /* after "[OPTION...]" in the help */
	const char *summary;
	const char *examples;
	const GOptionEntry *entries[3]; /* tables; those unused are NULL */
	bool takes_operands;
};

/* clang-format off */
/* Values are read as file names, which GLib passes on as the bytes that they are. */
#define PID_OPTION(into, help) { "pid", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, into, help, "PID" }
#define JSON_OPTION(into) { "json", 0, 0, G_OPTION_ARG_NONE, into, "One JSON object a line", NULL }
/* clang-format on */

/* Handles --help. Leaves the operands in argv[1] onwards. */
bool parse_options(const struct usage *usage, int *argc, char ***argv);
/* Prints the complaint with a pointer to --help, and returns false. */
bool usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `500us`, `20ms`, `1.5s`, `2m`; a bare number counts in `unit_ns`. NULL leaves *out alone. */
bool parse_time(const char *option, const char *text, uint64_t unit_ns, uint64_t *out);
/* The same, for a time that cannot be 0. */
bool parse_period(const char *option, const char *text, uint64_t *out);
/* Each text is a pid or several with commas between. Appends them to an array of pid_t, once. */
bool parse_pids(char **texts, GArray *pids);

/* The options that say what to trace, for each command that traces. */
extern const GOptionEntry trace_option_entries[];
bool trace_options_given(struct trace_options *out);

#endif
