/* Follows pointers through a JVM's C++ objects while probes are planned. 0 stands for failure. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_OBJECTS_H
#define GCTRACE_RUNTIME_HOTSPOT_OBJECTS_H

#include "runtime/hotspot/jvm.h"

uint64_t object_word(const struct jvm *jvm, uint64_t address);
/* The address of a field, under the first of its names that this JDK has. For a static, pass 0. */
uint64_t object_field(const struct jvm *jvm, uint64_t object, const char *const *names);

#define FIELD(jvm, object, ...)                                                                    \
	object_field(jvm, object, (const char *const[]){ __VA_ARGS__, NULL })
#define FOLLOW(jvm, object, ...) object_word(jvm, FIELD(jvm, object, __VA_ARGS__))

/* Returns whether the JVM lists the field, and at an offset that fits. */
bool object_offset(const struct jvm *jvm, const char *name, __u16 *out);
/* What the first word of an object of that class is. */
uint64_t object_vtable(const struct planning *planning, const char *class);
uint64_t object_heap(const struct jvm *jvm);
/*
 * Where an object of `owner_class` points to one of `class`. VMStructs does not list such members,
 * but vtables give them away.
 */
uint64_t object_pointer_to(const struct planning *planning, uint64_t owner, const char *owner_class,
			   const char *class);

#endif
