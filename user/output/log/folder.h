/*
 * Makes a log's files. gctrace is root and others may write to the folder, so nothing found under
 * a log's name is followed, and the folder is never again reached through a symbolic link.
 */
#ifndef GCTRACE_OUTPUT_LOG_FOLDER_H
#define GCTRACE_OUTPUT_LOG_FOLDER_H

#include "output/log/name.h"

#include <sys/stat.h>

struct log_folder {
	struct log_name name;
	unsigned int files;
	uid_t uid;
	gid_t gid;
};

/* Checks that the log can be written, and changes no file that is there. Clear `name` after. */
bool log_folder_init(struct log_folder *folder, const struct log_settings *settings,
		     struct error *err);
/* The first file that is missing, else the oldest. */
unsigned int log_folder_first_number(const struct log_folder *folder);
/* For appending, or -1. A numbered file is made anew; the only file of a log is continued. */
int log_folder_open(const struct log_folder *folder, unsigned int number, struct error *err);
/* Whether the file of that number is still the one with this status. */
bool log_folder_holds(const struct log_folder *folder, unsigned int number,
		      const struct stat *status);
/* Gives logrotate a moment to put a new file in the place of one that it has moved. */
void log_folder_await_replacement(const struct log_folder *folder, unsigned int number);
/* Free with g_free(). */
char *log_folder_path(const struct log_folder *folder, unsigned int number);

#endif
