#include "model/words.h"

struct words words_of(translate_fn translate, struct maybe value)
{
	struct words words = { "" };

	if (value.known)
		translate(words.text, sizeof(words.text), value.value);
	return words;
}
