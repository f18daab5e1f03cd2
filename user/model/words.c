#include "model/words.h"

#define POD_COLUMN_CHARACTERS 24
/* What a Deployment's pods have at the end of their names: "-" and five random characters. */
#define REPLICA_CHARACTERS 6

struct words words_of(translate_fn translate, struct maybe value)
{
	struct words words = { "" };

	if (value.known)
		translate(words.text, sizeof(words.text), value.value);
	return words;
}

struct words words_of_name(const char *name, int most)
{
	struct words words = { "" };
	glong length = g_utf8_strlen(name, -1);

	if (length <= most) {
		g_strlcpy(words.text, name, sizeof(words.text));
		return words;
	}

	const char *head_end = g_utf8_offset_to_pointer(name, most - REPLICA_CHARACTERS - 2);

	g_snprintf(words.text, sizeof(words.text), "%.*s..%s", (int)(head_end - name), name,
		   g_utf8_offset_to_pointer(name, length - REPLICA_CHARACTERS));
	return words;
}

char *kubernetes_path(const struct kubernetes *names)
{
	if (!names->pod_namespace || !names->pod)
		return NULL;
	return g_strjoin("/", names->pod_namespace, names->pod, names->container, NULL);
}

struct words words_of_container(const struct description *about)
{
	struct words words = { "" };

	if (about->kubernetes.pod)
		return words_of_name(about->kubernetes.pod, POD_COLUMN_CHARACTERS);
	if (about->pod_uid)
		g_snprintf(words.text, sizeof(words.text), "pod-%.8s", about->pod_uid);
	else if (about->container_id)
		g_snprintf(words.text, sizeof(words.text), "%.12s", about->container_id);
	return words;
}
