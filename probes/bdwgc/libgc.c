#include "libgc.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

/* The hook has a GC_init() too, so a name that it lacks tells whether a scope holds libgc. */
#define LANDMARK "GC_malloc"

static bool read_functions(struct libgc *gc, void *scope)
{
	*gc = (struct libgc){
		.init = dlsym(scope, "GC_init"),
		.set_callback = dlsym(scope, "GC_set_on_collection_event"),
		.get_callback = dlsym(scope, "GC_get_on_collection_event"),
		.call_with_lock = dlsym(scope, "GC_call_with_alloc_lock"),
		.version = dlsym(scope, "GC_get_version"),
		.gc_no = dlsym(scope, "GC_get_gc_no"),
		.heap_bytes = dlsym(scope, "GC_get_heap_size"),
		.free_bytes = dlsym(scope, "GC_get_free_bytes"),
		.is_incremental = dlsym(scope, "GC_is_incremental_mode"),
	};
	return gc->init != NULL;
}

/* Opens the file that defines a scope's libgc. It is never closed, as its functions are kept. */
static bool read_scope(struct libgc *gc, void *scope)
{
	void *landmark = dlsym(scope, LANDMARK), *file;
	Dl_info found, init;

	if (!landmark || !dladdr(landmark, &found))
		return false;
	file = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (file)
		return read_functions(gc, file);
	/* An executable cannot be opened by its name, but it comes first in its scope. */
	return read_functions(gc, scope) && dladdr(gc->init, &init) &&
	       init.dli_fbase == found.dli_fbase;
}

/* Looks in a loaded file and in those that it needs. */
static bool read_file(struct libgc *gc, const char *path)
{
	void *file = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	bool found = file && read_scope(gc, file);

	if (file)
		dlclose(file);
	return found;
}

struct nth_file {
	unsigned int to_skip;
	char path[PATH_MAX];
};

/* Only copies, since dlopen() from here would take the loader's locks in the wrong order. */
static int copy_path(struct dl_phdr_info *file, size_t size, void *data)
{
	struct nth_file *wanted = data;

	(void)size;
	if (wanted->to_skip--)
		return 0;
	snprintf(wanted->path, sizeof(wanted->path), "%s", file->dlpi_name ? file->dlpi_name : "");
	return 1;
}

static bool read_any_file(struct libgc *gc)
{
	struct nth_file file;

	for (unsigned int i = 0; file.to_skip = i, dl_iterate_phdr(copy_path, &file); i++)
		if (read_file(gc, file.path))
			return true;
	return false;
}

/* A libgc that came with a plug-in is outside the global scope. A tail call hides the plug-in. */
static bool read_local(struct libgc *gc, const void *caller)
{
	Dl_info from;

	return (dladdr(caller, &from) && read_file(gc, from.dli_fname)) || read_any_file(gc);
}

bool libgc_find(struct libgc *gc, const void *caller)
{
	bool found = read_functions(gc, RTLD_NEXT) || read_scope(gc, RTLD_DEFAULT) ||
		     (caller && read_local(gc, caller));

	dlerror(); /* the program must not find these failures as its own */
	return found;
}
