/* A record's numbers in libgctranslate's words, such as "1.50ms", for use inside a printf(). */
#ifndef GCTRACE_MODEL_WORDS_H
#define GCTRACE_MODEL_WORDS_H

#include "model/record.h"

#include <gctrace/translate.h>

/* A short text by value, so that several can be arguments of one put(). */
struct words {
	char text[GCTRANSLATE_MAX];
};

/* Empty if the value is not known. */
struct words words_of(translate_fn translate, struct maybe value);
#define DURATION(value) (words_of(gctranslate_time_span, value).text)
#define SHARE(value) (words_of(gctranslate_share, value).text)
#define SIZE(value) (words_of(gctranslate_size, value).text)

/*
 * For a narrow column: the pod's name, or "pod-" and the start of its UID, or the start of the
 * container's id, or nothing.
 */
struct words words_of_container(const struct description *about);
/* A name of at most `most` characters. It loses its middle, as replicas differ at the end. */
struct words words_of_name(const char *name, int most);
/* "NAMESPACE/POD/CONTAINER" as far as it is known, or NULL. Free with g_free(). */
char *kubernetes_path(const struct kubernetes *names);

#endif
