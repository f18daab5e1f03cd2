/* Why something that happened is missing from the output, each with its key in `lost_by`. */
#ifndef GCTRACE_BPF_ABI_LOSSES_H
#define GCTRACE_BPF_ABI_LOSSES_H

/* clang-format off */
#define LOSSES(ROW) \
	ROW(RING_FULL, "ring_full") /* or the queue before an output: its reader fell behind */ \
	ROW(MAP_FULL, "map_full") \
	ROW(UNBALANCED, "unbalanced") \
	ROW(TOO_DEEP, "too_deep") \
	ROW(TOO_MANY, "too_many") \
	ROW(BAD_POINTER, "bad_pointer") \
	ROW(BAD_VALUE, "bad_value") \
	ROW(NAME_TOO_LONG, "name_too_long") \
	ROW(TOO_MANY_NAMES, "too_many_names") \
	ROW(STRUCT_SIZE, "struct_size") \
	ROW(CONTENDED, "contended") /* a lock that stands in for an atomic was held too long */ \
	ROW(TARGET_HUNG, "target_hung") /* a name or a stack could not be read from it */

#define LOSS_NAME(name, key) LOSS_##name,

enum loss {
	LOSSES(LOSS_NAME)
	LOSS_COUNT
};
/* clang-format on */

#endif
