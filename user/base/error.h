/*
 * A failure on its way up. It names the thing, the cause and the way out, and is printed once,
 * by whoever decides what happens next. Every function that takes one also accepts NULL.
 */
#ifndef GCTRACE_BASE_ERROR_H
#define GCTRACE_BASE_ERROR_H

#include <stdbool.h>

struct error {
	char text[640];
};

/* Both return false, so that a failing function can end with `return fail(err, ...)`. */
bool fail(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "CONTEXT: " in front of what err already says. */
bool fail_in(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One line on stderr, after "gctrace: ". Safe for text that came from a target. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Has say() hand each line to `print`. Call it before other threads start. */
void say_through(void (*print)(const char *line));

#endif
