/* The text of a JVM's Symbols, in the spelling of Java's source and stack traces. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_SYMBOL_TEXT_H
#define GCTRACE_RUNTIME_HOTSPOT_SYMBOL_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_SYMBOL_BYTES 256

struct symbol_bytes {
	size_t length; /* as the JVM has it; a longer one is cut to MAX_SYMBOL_BYTES */
	uint8_t bytes[MAX_SYMBOL_BYTES + 6]; /* with zeros after that */
};

/* False if it is no name. What is appended need not be valid UTF-8. */
bool symbol_append(const struct symbol_bytes *symbol, GString *out);
/* "java.util.HashMap$Node[]" for "[Ljava/util/HashMap$Node;", as valid UTF-8; or NULL. */
char *symbol_class_name(const struct symbol_bytes *symbol);

#endif
