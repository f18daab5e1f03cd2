#include "process/mappings.h"

#include "base/privileges.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

#define DELETED_MARK " (deleted)"
/* The only byte of a path that the kernel escapes. */
#define ESCAPED_NEWLINE "\\012"

static void copy_path(char *out, const char *path)
{
	const char *end = path + strlen(path);

	if (g_str_has_suffix(path, DELETED_MARK))
		end -= strlen(DELETED_MARK);
	while (path < end) {
		if (strncmp(path, ESCAPED_NEWLINE, strlen(ESCAPED_NEWLINE)) == 0) {
			*out++ = '\n';
			path += strlen(ESCAPED_NEWLINE);
		} else {
			*out++ = *path++;
		}
	}
	*out = '\0';
}

/* Letters of a line's "rwxp". */
#define AS_CODE 'x'
#define AS_PRIVATE 'p'

/* NULL unless the line maps, in that way, a file that is not yet in `seen`, which may be NULL. */
static struct mapping *parse_line(const char *line, char way, GHashTable *seen)
{
	const char *access = strchr(line, ' ');
	uint64_t start, end, offset, inode;
	int identity_at = 0, path_at = 0;
	struct mapping *mapping;

	/* Nearly every line fails here, before the slow scan. */
	if (!access || !memchr(access, way, strnlen(access, 5)))
		return NULL;
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*4s %" SCNx64 " %n%*x:%*x %" SCNu64 " %n",
		   &start, &end, &offset, &identity_at, &inode, &path_at) != 4)
		return NULL;
	if (start >= end || line[path_at] != '/')
		return NULL;
	/* The path counts too: btrfs subvolumes repeat inode numbers on one device. */
	if (seen && !g_hash_table_add(seen, g_strdup(line + identity_at)))
		return NULL;

	mapping = g_malloc(sizeof(*mapping) + strlen(line + path_at) + 1);
	mapping->start = start;
	mapping->end = end;
	mapping->file_offset = offset;
	mapping->inode = inode;
	mapping->writable = access[2] == 'w';
	copy_path(mapping->path, line + path_at);
	mapping->name = strrchr(mapping->path, '/') + 1;
	return mapping;
}

static GPtrArray *parse_lines(const char *text, size_t size, char way, GHashTable *seen)
{
	g_autoptr(GString) line = g_string_new(NULL);
	GPtrArray *mappings = g_ptr_array_new_with_free_func(g_free);

	for (size_t at = 0; at < size; at += line->len + 1) {
		const char *newline = memchr(text + at, '\n', size - at);
		struct mapping *mapping;

		g_string_truncate(line, 0);
		g_string_append_len(line, text + at,
				    (newline ? newline : text + size) - (text + at));
		mapping = parse_line(line->str, way, seen);
		if (mapping)
			g_ptr_array_add(mappings, mapping);
	}
	return mappings;
}

GPtrArray *mappings_parse(const char *text, size_t size)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	return parse_lines(text, size, AS_CODE, seen);
}

/* With a `way` of 0, the first of each file that is mapped as code. */
static GPtrArray *read_maps(const struct process *process, char way, struct error *err)
{
	size_t size = 0;
	g_autofree char *text = process_read_file(process, "maps", &size);
	int cause = errno;

	if (process_exited(process))
		fail(err, "the process has exited");
	else if (text)
		return way ? parse_lines(text, size, way, NULL) : mappings_parse(text, size);
	else if (cause == EACCES || cause == EPERM)
		privileges_fail(err, "read its memory map", CAPABILITY(SYS_PTRACE));
	else if (cause == EFBIG)
		fail(err, "it has more memory mappings than gctrace reads");
	else
		fail(err, "cannot read its memory map: %s", g_strerror(cause));
	return NULL;
}

GPtrArray *mappings_read(const struct process *process, struct error *err)
{
	return read_maps(process, 0, err);
}

GPtrArray *mappings_read_all(const struct process *process, struct error *err)
{
	return read_maps(process, AS_CODE, err);
}

GPtrArray *mappings_read_private(const struct process *process, struct error *err)
{
	return read_maps(process, AS_PRIVATE, err);
}

const struct mapping *mappings_find(const GPtrArray *mappings, const char *pattern)
{
	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = mappings->pdata[i];

		if (fnmatch(pattern, mapping->name, 0) == 0)
			return mapping;
	}
	return NULL;
}
