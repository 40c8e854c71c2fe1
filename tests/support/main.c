/* The life of a test: its folder, and what is freed when it ends. */
#include "folders.h"
#include "harness.h"
#include "lifetime.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct deferred {
    void (*run)(void *);
    void *what;
    struct deferred *earlier;
} deferred;

static deferred *latest;

void *at_test_end(void (*run)(void *), void *what) {
    deferred *item = malloc(sizeof *item);
    assert_quietly(item && what, "out of memory");
    *item = (deferred){run, what, latest};
    latest = item;
    return what;
}

char *format_list(const char *pattern, va_list arguments) {
    char *text = NULL;
    assert_quietly(vasprintf(&text, pattern, arguments) >= 0, "out of memory");
    return at_test_end(free, text);
}

const char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

void *test_alloc(size_t count, size_t size) {
    return at_test_end(free, calloc(count ? count : 1, size));
}

static char suite_folder[4096];

static void enter_own_folder(void) {
    char *folder = (char *)format("%s/XXXXXX", suite_folder);
    assert_quietly(mkdtemp(folder) && chdir(folder) == 0, "cannot make a folder for the test");
}

static void run_deferred(void) {
    while (latest) {
        deferred *item = latest;
        latest = item->earlier;
        item->run(item->what);
        free(item);
    }
}

int main(int count, char **arguments) {
    (void)count;
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(suite_folder, sizeof suite_folder, "%s/mane-test-XXXXXX",
                   temporary ? temporary : "/tmp");
    if (!mkdtemp(suite_folder)) {
        perror(suite_folder);
        return EXIT_FAILURE;
    }
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, enter_own_folder, run_deferred);
    tcase_set_timeout(tests, 300); /* only for hangs: sanitizers and busy machines are slow */
    add_tests(tests);
    Suite *suite = suite_create(arguments[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    remove_tree(suite_folder);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
