/*
 * Where Ruby keeps its collector's state. No table in the file says so, but two exported functions
 * do nothing else than fetch from it, and their few instructions hold the offsets.
 */
#ifndef GCTRACE_RUNTIME_RUBY_OBJSPACE_H
#define GCTRACE_RUNTIME_RUBY_OBJSPACE_H

#include "abi/ruby.h"
#include "elf/image.h"

/* False, with `way` untouched, unless the code of both has the expected shape. */
bool objspace_find(struct image *image, struct ruby_objspace *way);

#endif
