/* The files that `gctrace report` reads and writes, and keeping the two apart. */
#ifndef GCTRACE_REPORT_OUTPUT_FILES_H
#define GCTRACE_REPORT_OUTPUT_FILES_H

#include "base/error.h"

#include <stdio.h>

/* "-" is standard input among `inputs`, which ends with NULL, and standard output as an output. */
bool output_is_stdout(const char *output);
/* Whether two outputs are one file, which need not exist yet. */
bool outputs_are_one_file(const char *first, const char *second);
/* By any name. */
bool is_an_input(const char *path, char *const *inputs);
/* Refuses an output that is an input by any name, is some other saved log, or has no folder. */
bool output_check(const char *output, char *const *inputs, struct error *err);
/* Copies all that `content` holds. */
bool output_copy(FILE *content, const char *output, struct error *err);

#endif
