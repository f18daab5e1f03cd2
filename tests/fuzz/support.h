/* What the fuzzers share. */
#ifndef GCTRACE_TESTS_FUZZ_SUPPORT_H
#define GCTRACE_TESTS_FUZZ_SUPPORT_H

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* For input that is full of offsets, all of which an inserted byte would break. Moves nothing. */
void mutate_a_word(uint8_t *data, size_t size, unsigned int seed);

/* Counts an input that got past the parser's checks. The count is printed at the exit. */
void count_accepted(void);
/* Aborts unless it is NULL or valid UTF-8, and frees it. */
void check_and_free_text(char *text);

#endif
