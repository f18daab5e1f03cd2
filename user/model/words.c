#include "model/words.h"

struct words words_of(translate_fn translate, struct maybe value)
{
	struct words words = { "" };

	if (value.known)
		translate(words.text, sizeof(words.text), value.value);
	return words;
}

struct words words_of_container(const struct description *about)
{
	struct words words = { "" };

	if (about->pod_uid)
		g_snprintf(words.text, sizeof(words.text), "pod-%.8s", about->pod_uid);
	else if (about->container_id)
		g_snprintf(words.text, sizeof(words.text), "%.12s", about->container_id);
	return words;
}
