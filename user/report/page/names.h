/* A target's strings on the page: printable, of bounded length, and each kept once. */
#ifndef GCTRACE_REPORT_PAGE_NAMES_H
#define GCTRACE_REPORT_PAGE_NAMES_H

#include "output/json_value.h"

#define MAX_NAMES 4096
/* The number of "(other)", which stands for every name that there was no room for. */
#define OTHER_NAME 0

struct names;

struct names *names_new(void);
void names_free(struct names *names);
/* Below MAX_NAMES. */
unsigned int names_number(struct names *names, const char *name);
/* All of them, by number. */
json_object *names_json(const struct names *names);

/* Printable, and cut at the length of a name or of a paragraph. NULL for NULL. */
json_object *page_name(const char *text);
json_object *page_paragraph(const char *text);

#endif
