/* What a log is asked to be, and the names of its files. Nothing here touches a filesystem. */
#ifndef GCTRACE_OUTPUT_LOG_NAME_H
#define GCTRACE_OUTPUT_LOG_NAME_H

#include "base/error.h"
#include "output/format.h"

#include <sys/types.h>

#define LOG_MAX_FILES 9999
#define LOG_MAX_CYCLES 1000000000
#define LOG_MIN_SIZE_BYTES (4 << 10)
#define LOG_MAX_SIZE_BYTES (1ULL << 40)

struct log_settings {
	const char *pattern;   /* a path with tokens */
	const char *directory; /* where a relative one starts, or NULL for the current one */
	unsigned int files;    /* both are 0 for one file that is never rotated */
	unsigned int cycles;
	const struct format *format;
	struct style style;
	pid_t pid; /* for %pid */
	uid_t uid; /* the files' owner */
	gid_t gid;
	uint64_t size_bytes; /* of each numbered file; 0 for the default */
	bool waits_for_disk; /* it starts on a disk that is full or failing, and loses records */
};

/* The size at which a numbered file is full, however few pauses it has. */
uint64_t log_size_limit(const struct log_settings *settings);

/* Sets `files` and `cycles` from the words that a user gave, of which either may be NULL. */
bool log_counts_parse(const char *files, const char *cycles, struct log_settings *settings,
		      struct error *err);

typedef struct log_name {
	char *folder;
	char **parts; /* of a file's name; its number goes between them */
} log_name_t;

/* Fills in the tokens, those of the date and time from `now`. */
bool log_name_expand(const struct log_settings *settings, GDateTime *now, struct log_name *name,
		     struct error *err);
void log_name_clear(struct log_name *name);
/* Without the folder. Free with g_free(). */
char *log_name_of_file(const struct log_name *name, unsigned int number);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(log_name_t, log_name_clear)

#endif
