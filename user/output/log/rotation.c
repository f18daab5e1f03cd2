#include "output/log/rotation.h"

#include "output/log/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct rotation {
	struct log_folder folder;
	struct log_state state;
	GPtrArray *headers; /* struct queue_entry */
	bool complained;

	/* The current file. */
	int fd;
	unsigned int number;
	unsigned int pauses;
	guint headers_written;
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
	rotation->state.files = settings->files;
	rotation->state.cycles = settings->cycles;
	rotation->state.format = settings->format;
	if (!log_folder_init(&rotation->folder, settings, err)) {
		rotation_free(rotation);
		return NULL;
	}
	set_number(rotation, 1);
	return rotation;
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
	rotation->pauses = 0;
	rotation->headers_written = 0;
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
	return true;
}

/* Opens the current file if need be, and gives it the headers that it lacks. */
static bool make_ready(struct rotation *rotation)
{
	if (rotation->fd < 0)
		rotation->fd = log_folder_open(&rotation->folder, rotation->number,
					       &rotation->state.failure);
	if (rotation->fd < 0)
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

static void forget_header(struct rotation *rotation, uint64_t target)
{
	for (guint i = 0; i < rotation->headers->len; i++) {
		if (((const struct queue_entry *)rotation->headers->pdata[i])->target != target)
			continue;
		g_ptr_array_remove_index(rotation->headers, i);
		rotation->headers_written -= i < rotation->headers_written;
		return;
	}
}

static void write_entry(struct rotation *rotation, const struct queue_entry *entry)
{
	struct log_state *state = &rotation->state;

	if (entry->role == ENTRY_HEADER) {
		g_ptr_array_add(rotation->headers,
				g_memdup2(entry, sizeof(*entry) + strlen(entry->text) + 1));
		note_outcome(rotation, make_ready(rotation));
		return;
	}
	/* Not before the next pause, so that no old file is given up for an empty one. */
	if (state->files && rotation->pauses >= state->cycles &&
	    (entry->role == ENTRY_PAUSE || entry->role == ENTRY_BEFORE_PAUSE)) {
		close_file(rotation);
		set_number(rotation, rotation->number % state->files + 1);
	}

	bool written = make_ready(rotation) && append(rotation, entry->text);

	note_outcome(rotation, written);
	state->written += written;
	state->lost += !written;
	rotation->pauses += written && entry->role == ENTRY_PAUSE;
	if (entry->role == ENTRY_LAST)
		forget_header(rotation, entry->target);
}

void rotation_write(struct rotation *rotation, const GPtrArray *entries)
{
	struct stat status;

	/* Writes to a removed file would succeed, and never be read. */
	if (rotation->fd >= 0 && fstat(rotation->fd, &status) == 0 && !status.st_nlink)
		close_file(rotation);
	for (guint i = 0; i < entries->len; i++)
		write_entry(rotation, entries->pdata[i]);
}

const struct log_state *rotation_state(const struct rotation *rotation)
{
	return &rotation->state;
}

void rotation_free(struct rotation *rotation)
{
	close_file(rotation);
	log_name_clear(&rotation->folder.name);
	g_ptr_array_unref(rotation->headers);
	g_free(rotation);
}
