/* The log's names, and its rotation against a model, over random streams of records. */
#include "output/log/recent.h"
#include "output/log/rotation.h"
#include "support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROUNDS 150
#define MAX_FILES 5
#define TARGETS 3

static char *name_for(const char *pattern, unsigned int files, unsigned int number)
{
	struct log_settings settings = { pattern, "/start", files, files, .pid = 42, .uid = 7 };
	g_autoptr(GDateTime) now = g_date_time_new_utc(2031, 2, 3, 4, 5, 6);
	g_auto(log_name_t) name = { 0 };
	struct error err;

	if (!log_name_expand(&settings, now, &name, &err))
		return g_strdup(err.text);

	g_autofree char *file = log_name_of_file(&name, number);

	return g_build_filename(name.folder, file, NULL);
}

static void tokens_are_filled_in(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *pattern;
		unsigned int files, number;
		const char *expected;
	} cases[] = {
		{ "gc.log", 0, 1, "/start/gc.log" },
		{ "gc#.log", 0, 1, "/start/gc#.log" },
		{ "/a/gc.log", 3, 2, "/a/gc.log.002" },
		{ "a/gc-#.log", 3, 2, "/start/a/gc-002.log" },
		{ "/%seq-%#", 2000, 1234, "/1234-1234" },
		{ "/%p/%pid.%uid.100%%", 0, 1, "/42/42.7.100%" },
		{ "/%Y%m%d.%H%M%S.%y%b", 1, 1, "/20310203.040506.31Feb.001" },
		{ "/caf\xe9", 0, 1, "/caf\xe9" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = name_for(cases[i].pattern, cases[i].files, cases[i].number);

		assert_string_equal(name, cases[i].expected);
	}
}

static void a_bad_name_is_explained(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "", "needs a file's name" }, { "logs/", "needs a file's name" },
		{ "#/gc", "not in a folder" }, { "gc.%t", "unknown token at \"%t\"" },
		{ "gc%", "unknown token" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *complaint = name_for(cases[i][0], 2, 1);

		assert_contains(complaint, cases[i][1]);
	}
}

/* What the files should hold. It outlives a run, as they do. */
struct model {
	GRand *random;
	struct log_settings settings;
	GString *files[MAX_FILES];
	unsigned int current;
	unsigned int pauses;
	GQueue live; /* targets, in the order of their headers */
	unsigned int serial;
	GPtrArray *batch;
};

static void model_begin_file(struct model *model, unsigned int index)
{
	if (!model->files[index])
		model->files[index] = g_string_new(NULL);
	model->current = index;
	model->pauses = 0;
	g_string_truncate(model->files[index], 0);
	for (GList *each = model->live.head; each; each = each->next)
		g_string_append_printf(model->files[index], "header %d\n",
				       GPOINTER_TO_INT(each->data));
}

static void add(struct model *model, enum entry_role role, int target)
{
	struct queue_entry *entry = g_malloc(sizeof(*entry) + 64);

	entry->role = role;
	entry->target = target;
	if (role == ENTRY_HEADER)
		g_snprintf(entry->text, 64, "header %d\n", target);
	else
		g_snprintf(entry->text, 64, "role %d of %d, %u\n", role, target, model->serial++);
	g_string_append(model->files[model->current], entry->text);
	g_ptr_array_add(model->batch, entry);
}

static void add_at_random(struct model *model)
{
	int target = g_rand_int_range(model->random, 1, TARGETS + 1);
	int dice = g_rand_int_range(model->random, 0, 10);

	if (!g_queue_find(&model->live, GINT_TO_POINTER(target))) {
		g_queue_push_tail(&model->live, GINT_TO_POINTER(target));
		add(model, ENTRY_HEADER, target);
	} else if (dice == 0) {
		g_queue_remove(&model->live, GINT_TO_POINTER(target));
		add(model, ENTRY_LAST, target);
	} else if (dice < 4) {
		add(model, ENTRY_OTHER, target);
	} else {
		if (model->pauses == model->settings.cycles)
			model_begin_file(model, (model->current + 1) % model->settings.files);
		if (dice < 7)
			add(model, ENTRY_BEFORE_PAUSE, target);
		add(model, ENTRY_PAUSE, target);
		model->pauses++;
	}
}

/* Files are used in turn, so the first missing or else the oldest is the one after the last. */
static void run_once(struct model *model, bool first)
{
	struct rotation *rotation = rotation_new(&model->settings, NULL);

	assert_non_null(rotation);
	rotation_begin(rotation);
	model_begin_file(model, first ? 0 : (model->current + 1) % model->settings.files);
	for (int left = g_rand_int_range(model->random, 0, 60); left > 0; left--) {
		add_at_random(model);
		if (left == 1 || g_rand_boolean(model->random)) {
			rotation_write(rotation, model->batch);
			g_ptr_array_set_size(model->batch, 0);
		}
	}
	assert_int_equal(rotation_state(rotation)->lost, 0);
	rotation_free(rotation);
	g_queue_clear(&model->live);
}

static void check_files(const struct model *model)
{
	for (unsigned int i = 0; i < MAX_FILES; i++) {
		g_autofree char *path = g_strdup_printf("%s.%03u", model->settings.pattern, i + 1);
		g_autofree char *text = NULL;

		assert_int_equal(g_file_get_contents(path, &text, NULL, NULL), !!model->files[i]);
		if (model->files[i] && g_strcmp0(text, model->files[i]->str) != 0)
			fail_msg("%s holds\n%s\nand not\n%s", path, text, model->files[i]->str);
	}
}

static void
files_hold_the_newest_pauses_under_their_headers_across_restarts(void **state G_GNUC_UNUSED)
{
	for (unsigned int seed = 0; seed < ROUNDS; seed++) {
		g_autofree char *name = g_strdup_printf("seed-%u", seed);
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(g_free);
		struct model model = { .random = random, .batch = batch };

		model.settings = (struct log_settings){
			.pattern = scratch_path(name),
			.files = g_rand_int_range(random, 1, MAX_FILES + 1),
			.cycles = g_rand_int_range(random, 1, 7),
			.uid = geteuid(),
		};
		for (int run = 0; run < 3; run++) {
			run_once(&model, run == 0);
			check_files(&model);
		}
		for (unsigned int i = 0; i < MAX_FILES && model.files[i]; i++)
			g_string_free(model.files[i], TRUE);
	}
}

static struct rotation *begin(const char *path, unsigned int files)
{
	struct log_settings settings = { path, .files = files, .cycles = files, .uid = geteuid() };
	struct rotation *rotation = rotation_new(&settings, NULL);

	rotation_begin(rotation);
	return rotation;
}

static void put(struct rotation *rotation, enum entry_role role, int target, const char *text)
{
	g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(g_free);
	struct queue_entry *entry = g_malloc(sizeof(*entry) + strlen(text) + 1);

	*entry = (struct queue_entry){ role, target };
	memcpy(entry->text, text, strlen(text) + 1);
	g_ptr_array_add(batch, entry);
	rotation_write(rotation, batch);
}

static void a_numbered_file_has_a_size_by_default(void **state G_GNUC_UNUSED)
{
	g_autofree char *line = g_strnfill(1 << 20, 'x');
	struct rotation *rotation = begin(scratch_path("sized"), 2);
	struct stat status;

	for (int i = 0; i < 17; i++)
		put(rotation, ENTRY_OTHER, 1, line);
	assert_int_equal(stat(scratch_path("sized.001"), &status), 0);
	assert_int_equal(status.st_size, 16 << 20);
	assert_true(g_str_has_suffix(rotation_state(rotation)->path, ".002"));
	rotation_free(rotation);
}

static void what_came_between_open_and_truncation_is_written_again(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_path("copied");
	struct rotation *rotation = begin(path, 0);
	g_autofree char *text = NULL;

	put(rotation, ENTRY_HEADER, 1, "one\n");
	put(rotation, ENTRY_HEADER, 2, "two\n");
	put(rotation, ENTRY_PAUSE, 1, "copied\n");

	int fd = open(path, O_RDWR | O_CLOEXEC);

	put(rotation, ENTRY_PAUSE, 1, "missed\n");
	close(open(path, O_RDONLY | O_CLOEXEC));
	put(rotation, ENTRY_LAST, 2, "last of two\n");
	assert_int_equal(ftruncate(fd, 0), 0);
	close(fd);
	put(rotation, ENTRY_PAUSE, 1, "later\n");
	assert_true(g_file_get_contents(path, &text, NULL, NULL));
	assert_string_equal(text, "one\ntwo\nmissed\nlast of two\nlater\n");
	assert_int_equal(rotation_state(rotation)->written, 4);
	assert_int_equal(rotation_state(rotation)->lost, 0);
	rotation_free(rotation);
}

static void what_is_too_much_to_write_again_is_counted(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_path("flooded");
	g_autofree char *line = g_strnfill(RECENT_MAX_BYTES / 4 - 1000, 'x');
	struct rotation *rotation = begin(path, 0);

	put(rotation, ENTRY_PAUSE, 1, "copied\n");

	int fd = open(path, O_RDWR | O_CLOEXEC);

	for (int i = 0; i < 10; i++)
		put(rotation, ENTRY_PAUSE, 1, line);
	/* A reader's later open must not be taken for logrotate's. */
	close(open(path, O_RDONLY | O_CLOEXEC));
	assert_int_equal(ftruncate(fd, 0), 0);
	put(rotation, ENTRY_PAUSE, 1, "\n");
	assert_int_equal(lseek(fd, 0, SEEK_END), 4 * strlen(line) + 1);
	assert_int_equal(rotation_state(rotation)->lost, 6);
	close(fd);
	rotation_free(rotation);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tokens_are_filled_in),
		cmocka_unit_test(a_bad_name_is_explained),
		scratch_test(files_hold_the_newest_pauses_under_their_headers_across_restarts),
		scratch_test(a_numbered_file_has_a_size_by_default),
		scratch_test(what_came_between_open_and_truncation_is_written_again),
		scratch_test(what_is_too_much_to_write_again_is_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
