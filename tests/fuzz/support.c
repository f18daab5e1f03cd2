#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned long accepted;

void mutate_a_word(uint8_t *data, size_t size, unsigned int seed)
{
	uint64_t word, words = size / sizeof(word), bit = 1ULL << rand_r(&seed) % 64;

	if (!words)
		return;

	uint8_t *at = data + rand_r(&seed) % words * sizeof(word);

	memcpy(&word, data + rand_r(&seed) % words * sizeof(word), sizeof(word));

	const uint64_t choices[] = { word, 0, UINT64_MAX, bit, bit - 1, -bit };

	if (rand_r(&seed) % 2)
		LLVMFuzzerMutate(at, sizeof(word), sizeof(word));
	else
		memcpy(at, &choices[rand_r(&seed) % G_N_ELEMENTS(choices)], sizeof(word));
}

void count_accepted(void)
{
	accepted++;
}

static __attribute__((destructor)) void print_accepted(void)
{
	fprintf(stderr, "%lu accepted\n", accepted);
}

void check_and_free_text(char *text)
{
	g_assert(!text || g_utf8_validate(text, -1, NULL));
	g_free(text);
}
