/* The parts of the screen that need no terminal. */
#include "panel/flame.h"
#include "panel/overview.h"
#include "ui/bookmark.h"
#include "ui/canvas.h"
#include "ui/match.h"
#include "ui/scope.h"
#include "ui/settings.h"

#include <glib/gstdio.h>
#include <locale.h>

enum { SEED = 20240607, ROUNDS = 2000 };

static const Range trace = {1000 * SECOND, 1000 * SECOND + 3200 * MILLISECOND};

static void assert_range(Range range, int64_t from, int64_t to)
{
    g_assert_cmpint(range.from - trace.from, ==, from);
    g_assert_cmpint(range.to - trace.from, ==, to);
}

static void steps_tile_the_trace(void)
{
    Period period = {.cursor = UNKNOWN};
    int64_t steps = 0;
    for (; period_step(&period, 1, default_interval(trace), trace); steps++)
        assert_range(period.range, steps * SECOND, (steps + 1) * SECOND);
    g_assert_cmpint(steps, ==, 4);

    period.mode = PERIOD_WHOLE;
    while (period_step(&period, -1, SECOND, trace))
        g_assert_cmpint(period.range.from, ==, trace.from + --steps * SECOND);
    g_assert_cmpint(steps, ==, 0);
}

static void zoom_keeps_the_cursor(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        Time cursor = trace.from + (int64_t)(g_rand_double(random) * (double)range_length(trace));
        Period period = {.cursor = round ? cursor : trace.to - 1};
        for (int level = 0; level < 30; level++) {
            period_zoom(&period, 1, trace);
            g_assert_true(range_holds(period.range, period.cursor));
            g_assert_true(period.range.from >= trace.from && period.range.to <= trace.to);
        }
        g_assert_cmpint(range_length(period.range), ==, MICROSECOND);
        for (int level = 0; level < 30; level++)
            period_zoom(&period, -1, trace);
        g_assert_cmpint(period.mode, ==, PERIOD_WHOLE);
    }
}

static void the_present_moves_with_the_trace(void)
{
    Period period = {PERIOD_PRESENT, {0, SECOND}, UNKNOWN};
    assert_range(period_range(&period, trace), 2200 * MILLISECOND, 3200 * MILLISECOND);
    period_zoom(&period, 1, trace);
    assert_range(period_range(&period, trace), 2700 * MILLISECOND, 3200 * MILLISECOND);
    period_step(&period, -1, SECOND, trace);
    g_assert_cmpint(period.mode, ==, PERIOD_FIXED);
    assert_range(period.range, 2200 * MILLISECOND, 2700 * MILLISECOND);
}

static void typed_times(void)
{
    Range range;
    g_assert_true(period_parse("1.5s", trace, &range, NULL));
    assert_range(range, 1500 * MILLISECOND, 1500 * MILLISECOND);
    g_assert_true(period_parse("250ms .. 1.5s", trace, &range, NULL));
    assert_range(range, 250 * MILLISECOND, 1500 * MILLISECOND);
    g_assert_true(period_parse("1s+20us", trace, &range, NULL));
    assert_range(range, SECOND, SECOND + 20 * MICROSECOND);
    const char *wrong[] = {"soon", "9s", "2s..1s", "1s..", "..", "1s+x"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_false(period_parse(wrong[i], trace, &range, NULL));
}

static void bins_part_a_range(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        Range range = {7, 7 + ((int64_t)g_rand_int_range(random, 1, 1000) << round % 50)};
        unsigned bins = g_rand_int_range(random, 1, 300);
        Time time = range.from + (int64_t)(g_rand_double(random) * (double)range_length(range));
        int bin = bin_of_time(range, bins, time);
        g_assert_true(bin_start(range, bins, bin) <= time &&
                      time < bin_start(range, bins, bin + 1));
        g_assert_cmpint(bin_start(range, bins, (int)bins), ==, range.to);
    }
}

static bool event_matches(const char *text)
{
    Field fields[] = {{"event", "syscall_exit_openat"}, {"task", "my Editor"}, {"cpu", NULL}};
    g_autoptr(Match) match = match_new(text);
    return match_test(match, fields, G_N_ELEMENTS(fields),
                      "ret = -2, dfd = 3, name = \"a, b\", address = 0x1f");
}

static void terms_all_hold(void)
{
    const char *matching[] = {"",       "editor",     "event=syscall_*", "task=\"my Editor\"",
                              "ret<0",  "dfd=1,3",    "!close ret=-2",   "name=a*b",
                              "dfd!=4", "address>30", "task= !",         "!cpu=0"};
    const char *others[] = {"event=syscall", "fd=3", "ret>0", "editor close", "cpu=0", "name=a"};
    for (size_t i = 0; i < G_N_ELEMENTS(matching); i++)
        g_assert_true(event_matches(matching[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(event_matches(others[i]));

    g_autoptr(Match) match = match_new("event=sched_* fd=3 word");
    g_assert_true(match_is_possible(match, &(Field){"event", "sched_switch"}, 1));
    g_assert_false(match_is_possible(match, &(Field){"event", "irq_handler_entry"}, 1));
}

static void scope_reads_what_it_writes(void)
{
    Filter *filter = scope_parse("12 \"web server\" children pid=7,8 level=4 host=a*", NULL);
    g_autofree char *text = scope_format(filter);
    g_assert_cmpstr(text, ==, "host=a* pid=12,7,8 name=\"web server\" level=4 children");
    scope_free(filter);
    g_assert_null(scope_parse("pid=twelve", NULL));
    g_assert_null(scope_parse("colour=red", NULL));
    g_assert_null(scope_parse("level=15", NULL));
}

static void wrapping_loses_nothing(void)
{
    g_autoptr(GPtrArray) lines = wrap_text("one two three 日本語日本語", 7);
    g_ptr_array_add(lines, NULL);
    g_assert_cmpstrv(lines->pdata,
                     ((const char *[]){"one two", "three", "日本語", "日本語", NULL}));
}

static void flames_nest(void)
{
    const Column columns[] = {{.key = "stack", .title = "STACK"},
                              {.key = "self_ns", .title = "SELF", .type = COLUMN_DURATION}};
    const Cell cells[][2] = {{{.text = "main;a"}, {10}},
                             {{.text = "main;b;a"}, {30}},
                             {{.text = "main"}, {5}},
                             {{.text = "main;a"}, {1}}};
    g_autoptr(GArray) described = g_array_new(false, false, sizeof(Column));
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    g_array_append_vals(described, columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        g_ptr_array_add(rows, g_malloc0(sizeof(Row) + sizeof cells[i]));
        memcpy(((Row *)rows->pdata[i])->cells, cells[i], sizeof cells[i]);
    }
    Flame *flame = flame_new(&(Table){.columns = described, .rows = rows});
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < flame->calls->len; i++) {
        const Call *call = flame->calls->pdata[i];
        g_string_append_printf(text, "%u:%s@%d+%d ", call->depth, call->name, (int)call->offset_ns,
                               (int)call->total_ns);
    }
    g_assert_cmpstr(text->str, ==, "0:all@0+46 1:main@0+46 2:b@0+30 3:a@0+30 2:a@30+11 ");
    flame_free(flame);
}

static void remove_path(void *path)
{
    g_remove(path);
    g_free(path);
}

/* The file and its folder go when the test ends. */
static char *write_config(const char *name, const char *text, gssize length)
{
    char *path = g_build_filename(g_get_user_config_dir(), "lttngtop", name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir(folder, 0700) == 0)
        g_test_queue_destroy(remove_path, g_strdup(folder));
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_test_queue_destroy(remove_path, g_strdup(path));
    g_unlink(path);
    g_assert_true(
        g_file_set_contents_full(path, text, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static const char sound_view[] = "[view]\nversion=1\ntraces=/a;/b;\npanel=sched\nscope=pid=4\n"
                                 "from=10\nto=20\ntree=true\ngroup_by=thread\n";

static void a_mistake_names_its_line(void)
{
    const char *cases[][3] = {{"version=1", "version=2", ":2: version "},
                              {"panel=sched", "panel", ":4: expected"},
                              {"pid=4", "pid=x", ":5: scope "},
                              {"from=10", "from=ten", ":6: from "},
                              {"to=20", "to=5", ":7: to "},
                              {"true", "perhaps", ":8: tree "},
                              {"=thread", "=colour", ":9: group_by "}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(sound_view);
        g_string_replace(text, cases[i][0], cases[i][1], 1);
        g_autofree char *path = write_config("view", text->str, -1);
        g_autoptr(GError) error = NULL;
        g_assert_null(bookmark_load(path, &error));
        g_assert_cmpstr(strstr(error->message, cases[i][2]), ==, strchr(error->message, ':'));
    }
}

static void a_view_opens_as_editors_leave_it(void)
{
    static const char *const edits[][2] = {{"\n", "\r\n"},
                                           {"\n", "\r"},
                                           {"\n", " \t\n"},
                                           {"[view]", "\xef\xbb\xbf[View]"},
                                           {"group_by=thread", "Group_By = Thread"}};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) text = g_string_new(sound_view);
        g_string_replace(text, edits[i][0], edits[i][1], 0);
        g_autofree char *path = write_config("view", text->str, -1);
        g_autoptr(Bookmark) bookmark = bookmark_load(path, NULL);
        g_assert_nonnull(bookmark);
        g_assert_cmpstr(bookmark->tab, ==, "sched");
        g_assert_cmpint(bookmark->grouping, ==, GROUP_THREAD);
    }
}

static GString *mutated(GRand *random, const char *text)
{
    static const char likely[] = "=;[]\n\\\" ,.+-*!<>09s\xff";
    GString *changed = g_string_new(text);
    for (int edits = g_rand_int_range(random, 1, 5); edits && changed->len; edits--) {
        int at = g_rand_int_range(random, 0, (int)changed->len);
        if (g_rand_boolean(random))
            g_string_erase(changed, at, 1);
        if (g_rand_boolean(random))
            g_string_insert_c(changed, at, likely[g_rand_int_range(random, 0, sizeof likely)]);
    }
    return changed;
}

static void assert_holds(const char *path, const GString *text)
{
    g_autofree char *contents = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    g_assert_cmpmem(contents, size, text->str, text->len);
}

static void broken_views_are_never_overwritten(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree char *sound = write_config("sound", sound_view, -1);
    g_autoptr(Bookmark) bookmark = bookmark_load(sound, NULL);
    g_assert_nonnull(bookmark);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = mutated(random, sound_view);
        g_autofree char *path = write_config("view", text->str, (gssize)text->len);
        g_autoptr(Bookmark) loaded = bookmark_load(path, NULL);
        if (loaded)
            continue;
        g_assert_false(bookmark_save(bookmark, path, NULL));
        assert_holds(path, text);
    }
}

static void broken_settings_are_never_overwritten(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = mutated(random, "[settings]\nversion=1\n[cputop]\nsort=comm\n"
                                                  "descending=true\nhide=pid;\nshow=host;a;\n");
        g_autofree char *path = write_config("settings.ini", text->str, (gssize)text->len);
        g_autoptr(GError) error = NULL;
        Settings *settings = settings_load(&error);
        settings_set_order(settings, "iotop", "pid", false, true);
        if (error) {
            g_assert_false(settings_save(settings, NULL));
            assert_holds(path, text);
        }
        settings_free(settings);
    }
}

static void any_expression_is_survived(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    const char *seeds[] = {"pid=1,2 name=\"a b\" level=3", "ret<0 !name=a* fd!=3",
                           "1.5s..00:16:42.5", "1s+9223372036s"};
    for (int round = 0; round < 10 * ROUNDS; round++) {
        g_autoptr(GString) text = mutated(random, seeds[round % G_N_ELEMENTS(seeds)]);
        event_matches(text->str);
        scope_free(scope_parse(text->str, NULL));
        Range range;
        if (period_parse(text->str, trace, &range, NULL))
            g_assert_true(range_holds(trace, range.from) && range.to >= range.from);
    }
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    text_set_unicode(true);
    g_autofree char *config = g_dir_make_tmp("screen-XXXXXX", NULL);
    g_setenv("XDG_CONFIG_HOME", config, true);
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/screen/" #test, test)
    ADD(steps_tile_the_trace);
    ADD(zoom_keeps_the_cursor);
    ADD(the_present_moves_with_the_trace);
    ADD(typed_times);
    ADD(bins_part_a_range);
    ADD(terms_all_hold);
    ADD(scope_reads_what_it_writes);
    ADD(wrapping_loses_nothing);
    ADD(flames_nest);
    ADD(a_mistake_names_its_line);
    ADD(a_view_opens_as_editors_leave_it);
    ADD(broken_views_are_never_overwritten);
    ADD(broken_settings_are_never_overwritten);
    ADD(any_expression_is_survived);
    int status = g_test_run();
    g_rmdir(config);
    return status;
}
