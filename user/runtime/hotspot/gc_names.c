/* The names of causes and phases, as the JVM's log spells them. */
#include "runtime/hotspot/g1.h"
#include "runtime/hotspot/gc.h"
#include "runtime/hotspot/stalls.h"

#include <string.h>

#define MAX_NAME 256

/* Shenandoah indents its names. */
static char *phase_name(const struct jvm *jvm, const char *generation, uint64_t address)
{
	g_autofree char *name = image_read_text(jvm->image, address, MAX_NAME);

	return name ? g_strconcat(generation, g_strstrip(name), NULL) : NULL;
}

bool gc_owns_name(unsigned int kind)
{
	return kind >= GC_NAME_CAUSE && kind <= GC_NAME_OLD_PHASE;
}

char *gc_name(const struct jvm *jvm, unsigned int kind, uint64_t value)
{
	switch (kind) {
	case GC_NAME_CAUSE:
		return gc_cause_name(jvm, value);
	case GC_NAME_G1_ROW:
		return g_strdup(g1_phase_name(value));
	case GC_NAME_STALL:
		return g_strdup(stall_name(value));
	case GC_NAME_MINOR_PHASE:
		return phase_name(jvm, "y: ", value);
	case GC_NAME_YOUNG_PHASE:
		return phase_name(jvm, "Y: ", value);
	case GC_NAME_OLD_PHASE:
		return phase_name(jvm, "O: ", value);
	default:
		return phase_name(jvm, "", value);
	}
}
