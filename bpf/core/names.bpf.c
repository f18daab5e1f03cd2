#include "core/names.h"

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

HASH_MAP(names, struct name_key, struct name_text, 512);

int name_intern(struct target_slot *target, __u64 address, __u64 *name)
{
	/* With a spare word, to tell a string that just fits from one that was cut. */
	__u64 words[NAME_TEXT_SIZE / 8 + 1] = {};
	struct name_key key = {};
	__u64 hash = 0;
	long length;

	if (!target || !name)
		return 0;
	*name = 0;
	length = bpf_probe_read_user_str(words, sizeof(words), (const void *)address);
	if (length < 0)
		return lose(target, LOSS_BAD_POINTER);
	if (length > NAME_TEXT_SIZE)
		return lose(target, LOSS_NAME_TOO_LONG);
	for (__u32 i = 0; i < NAME_TEXT_SIZE / 8; i++) {
		hash = (hash ^ words[i]) * HASH_MULTIPLIER;
		hash ^= hash >> 29;
	}
	key.target = target->id;
	key.name = NAME(NAME_INTERNED, hash);
	if (!entry_within_quota(&names, &key, words, &target->names_used, target->name_quota))
		return lose(target, LOSS_TOO_MANY_NAMES);
	*name = key.name;
	return 0;
}
