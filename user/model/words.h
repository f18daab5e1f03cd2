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

/* "pod-" and the start of the pod's UID, or the start of the container's id, or nothing. */
struct words words_of_container(const struct description *about);

#endif
