#include "output/log/rotation.h"

#include "output/log/folder.h"
#include "output/log/recent.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In one check. It bounds the work on a filesystem that reports sizes or inodes oddly. */
#define MAX_FOLLOWS 3

struct rotation {
	struct log_folder folder;
	struct log_state state;
	GPtrArray *headers; /* struct queue_entry */
	struct recent *recent;
	bool inside_pause; /* between a collection and its pause */
	bool complained;

	/* The current file. */
	int fd;
	unsigned int number;
	unsigned int pauses;
	guint headers_written;
	uint64_t record_bytes;	  /* headers aside */
	uint64_t checked_bytes;	  /* its size when it was last looked at */
	uint64_t unchecked_bytes; /* written since */
};

static void set_number(struct rotation *rotation, unsigned int number)
{
	g_autofree char *path = log_folder_path(&rotation->folder, number);

	rotation->number = number;
	g_strlcpy(rotation->state.path, path, sizeof(rotation->state.path));
}

struct rotation *rotation_new(const struct log_settings *settings, struct error *err)
{
	struct rotation *rotation = g_new0(struct rotation, 1);

	rotation->fd = -1;
	rotation->headers = g_ptr_array_new_with_free_func(g_free);
	rotation->recent = recent_new();
	rotation->state.files = settings->files;
	rotation->state.cycles = settings->cycles;
	rotation->state.size_bytes = log_size_limit(settings);
	rotation->state.format = settings->format;
	if (!log_folder_init(&rotation->folder, settings, err)) {
		rotation_free(rotation);
		return NULL;
	}
	set_number(rotation, 1);
	return rotation;
}

static void reset_counts(struct rotation *rotation)
{
	rotation->pauses = rotation->headers_written = 0;
	rotation->record_bytes = rotation->checked_bytes = rotation->unchecked_bytes = 0;
}

static void close_file(struct rotation *rotation)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };

	if (rotation->fd < 0)
		return;
	/* A restart looks for the oldest file, and the kernel's own stamps are too coarse. */
	clock_gettime(CLOCK_REALTIME, &times[1]);
	futimens(rotation->fd, times);
	close(g_steal_fd(&rotation->fd));
	reset_counts(rotation);
}

static bool open_file(struct rotation *rotation)
{
	rotation->fd =
		log_folder_open(&rotation->folder, rotation->number, &rotation->state.failure);
	if (rotation->fd < 0)
		return false;
	rotation->checked_bytes = (uint64_t)MAX(lseek(rotation->fd, 0, SEEK_END), 0);
	recent_watch(rotation->recent, rotation->fd);
	return true;
}

static bool append(struct rotation *rotation, const char *text)
{
	size_t size = strlen(text), done = 0;

	while (done < size) {
		ssize_t count = TEMP_FAILURE_RETRY(write(rotation->fd, text + done, size - done));

		if (count <= 0) {
			fail(&rotation->state.failure, "%s", g_strerror(errno));
			if (done &&
			    ftruncate(rotation->fd, lseek(rotation->fd, 0, SEEK_END) - (off_t)done))
				fail_in(&rotation->state.failure, "its last line is cut");
			return false;
		}
		done += (size_t)count;
	}
	rotation->unchecked_bytes += size;
	return true;
}

/* Opens the current file if need be, and gives it the headers that it lacks. */
static bool make_ready(struct rotation *rotation)
{
	if (rotation->fd < 0 && !open_file(rotation))
		return false;
	for (; rotation->headers_written < rotation->headers->len; rotation->headers_written++) {
		const struct queue_entry *header =
			rotation->headers->pdata[rotation->headers_written];

		if (!append(rotation, header->text))
			return false;
	}
	return true;
}

static void note_outcome(struct rotation *rotation, bool succeeded)
{
	if (succeeded) {
		rotation->state.failure.text[0] = '\0';
	} else if (!rotation->complained) {
		rotation->complained = true;
		say("cannot write the log %s: %s; tracing goes on, and so will the log when it can",
		    rotation->state.path, rotation->state.failure.text);
	}
}

void rotation_begin(struct rotation *rotation)
{
	set_number(rotation, log_folder_first_number(&rotation->folder));
	note_outcome(rotation, make_ready(rotation));
}

/* Takes a target's header off the list, and returns it. */
static struct queue_entry *remove_header(struct rotation *rotation, uint64_t target)
{
	for (guint i = 0; i < rotation->headers->len; i++) {
		if (((const struct queue_entry *)rotation->headers->pdata[i])->target != target)
			continue;
		rotation->headers_written -= i < rotation->headers_written;
		return g_ptr_array_steal_index(rotation->headers, i);
	}
	return NULL;
}

static bool is_full_for(const struct rotation *rotation, const struct queue_entry *entry)
{
	uint64_t bytes = strlen(entry->text), limit = rotation->state.size_bytes;

	if (!rotation->state.files || !rotation->record_bytes || rotation->inside_pause)
		return false;
	/* Not before the next pause, so that no old file is given up for an empty one. */
	if (rotation->pauses >= rotation->state.cycles &&
	    (entry->role == ENTRY_PAUSE || entry->role == ENTRY_BEFORE_PAUSE))
		return true;
	/* Records get half of the size at least, or many headers would use up file after file. */
	return rotation->checked_bytes + rotation->unchecked_bytes + bytes > limit &&
	       rotation->record_bytes + bytes > limit / 2;
}

static void write_entry(struct rotation *rotation, const struct queue_entry *entry)
{
	struct log_state *state = &rotation->state;

	if (entry->role == ENTRY_HEADER) {
		/* A target's second header, with names that came late, replaces its first. */
		g_free(remove_header(rotation, entry->target));
		g_ptr_array_add(rotation->headers, queue_entry_copy(entry));
		note_outcome(rotation, make_ready(rotation));
		return;
	}
	if (is_full_for(rotation, entry)) {
		close_file(rotation);
		set_number(rotation, rotation->number % state->files + 1);
	}

	bool written = make_ready(rotation) && append(rotation, entry->text);
	g_autofree struct queue_entry *header =
		entry->role == ENTRY_LAST ? remove_header(rotation, entry->target) : NULL;

	note_outcome(rotation, written);
	rotation->inside_pause = entry->role == ENTRY_BEFORE_PAUSE;
	state->written += written;
	state->lost += !written;
	if (!written)
		return;
	rotation->pauses += entry->role == ENTRY_PAUSE;
	rotation->record_bytes += strlen(entry->text);
	recent_add(rotation->recent, entry, g_steal_pointer(&header));
}

/* Takes over an array of struct recent_entry. */
static void begin_again(struct rotation *rotation, GPtrArray *again)
{
	for (guint i = 0; i < again->len; i++) {
		struct recent_entry *each = again->pdata[i];

		if (each->header)
			g_ptr_array_add(rotation->headers, g_steal_pointer(&each->header));
	}
	note_outcome(rotation, make_ready(rotation));
	rotation->state.written -= again->len;
	for (guint i = 0; i < again->len; i++)
		write_entry(rotation, ((const struct recent_entry *)again->pdata[i])->entry);
	g_ptr_array_unref(again);
}

/* What went in since the last check may have come after the file was compressed or removed. */
static void follow_move(struct rotation *rotation)
{
	GPtrArray *again = recent_take_unchecked(rotation->recent);

	close_file(rotation);
	log_folder_await_replacement(&rotation->folder, rotation->number);
	begin_again(rotation, again);
}

static void follow_truncation(struct rotation *rotation, uint64_t size)
{
	uint64_t forgotten;
	GPtrArray *again = recent_take_since_open(rotation->recent, &forgotten);

	/* Records that slipped in just after the truncation would stand before the headers. */
	if (size && size <= rotation->unchecked_bytes && ftruncate(rotation->fd, 0) == 0)
		size = 0;
	reset_counts(rotation);
	rotation->checked_bytes = size;
	rotation->state.written -= forgotten;
	rotation->state.lost += forgotten;
	if (forgotten)
		say("the log %s was truncated, and its copy may lack up to %" PRIu64
		    " records; they count as lost. logrotate's `create` loses none",
		    rotation->state.path, forgotten);
	begin_again(rotation, again);
}

/* Makes sure that what was written is in the file that has the log's name. */
static void check_file(struct rotation *rotation)
{
	struct stat status;

	for (int tries = 0; tries < MAX_FOLLOWS; tries++) {
		if (rotation->fd < 0 || fstat(rotation->fd, &status) != 0)
			return;

		uint64_t size = (uint64_t)status.st_size;

		if (!log_folder_holds(&rotation->folder, rotation->number, &status)) {
			follow_move(rotation);
		} else if (size < rotation->checked_bytes + rotation->unchecked_bytes) {
			follow_truncation(rotation, size);
		} else {
			rotation->checked_bytes = size;
			rotation->unchecked_bytes = 0;
			recent_checked(rotation->recent);
			return;
		}
	}
}

void rotation_write(struct rotation *rotation, const GPtrArray *entries)
{
	check_file(rotation);
	for (guint i = 0; i < entries->len; i++)
		write_entry(rotation, entries->pdata[i]);
	if (entries->len)
		check_file(rotation);
}

const struct log_state *rotation_state(const struct rotation *rotation)
{
	return &rotation->state;
}

void rotation_free(struct rotation *rotation)
{
	close_file(rotation);
	log_name_clear(&rotation->folder.name);
	recent_free(rotation->recent);
	g_ptr_array_unref(rotation->headers);
	g_free(rotation);
}
