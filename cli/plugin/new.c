/* Copies the installed template, with the new name in place of its own. */
#include "alloc.h"
#include "files.h"
#include "messages.h"
#include "plugin/plugin.h"
#include "session.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEMPLATE_NAME "my_operator"

/* Frees `text`. */
static char *replace_all(char *text, const char *old, const char *new) {
    for (char *at = strstr(text, old); at;) {
        size_t done = (size_t)(at - text) + strlen(new);
        char *replaced = string_format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
        free(text);
        text = replaced;
        at = strstr(text + done, old);
    }
    return text;
}

static mane_status copy_file(const char *template, const char *file, const char *folder,
                             const char *name) {
    char *from = string_format("%s/%s", template, file);
    char *renamed = replace_all(alloc_string(file), TEMPLATE_NAME, name);
    char *to = string_format("%s/%s", folder, renamed);
    char *text = read_small_file(from).bytes;
    if (text) {
        char *prefix = string_format("%s/..", program_folder());
        text = replace_all(replace_all(text, TEMPLATE_NAME, name), "@MANE_PREFIX@", prefix);
        free(prefix);
    }
    mane_status status =
        text && write_text(to, text)
            ? MANE_OK
            : complain(MANE_FAILED, "cannot copy %s to %s: %s", from, to, strerror(errno));
    free(text);
    free(to);
    free(renamed);
    free(from);
    return status;
}

static bool is_taken(const char *name) {
    static const char *const cmake_targets[] = {"all",     "clean",   "help",
                                                "install", "package", "test"};
    mane_engine *engine = mane_engine_create(NULL, NULL);
    bool taken = engine && mane_engine_find_operator(engine, name, 0, NULL);
    mane_engine_destroy(engine);
    for (size_t i = 0; i < MANE_COUNT(cmake_targets); i++) {
        taken |= strcmp(name, cmake_targets[i]) == 0;
    }
    return taken;
}

mane_status create_plugin_project(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (!name[0] ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")]) {
        return complain(MANE_INVALID,
                        "\"%s\" cannot name an operator: use letters, digits and underscores",
                        name);
    }
    if (is_taken(name)) {
        return complain(MANE_INVALID,
                        "an operator or CMake already uses the name %s; choose another", name);
    }
    if (access(path, F_OK) == 0) {
        return complain(MANE_INVALID, "%s exists already; choose another name", path);
    }
    char *template = string_format("%s/../share/mane/plugins/template", program_folder());
    DIR *listing = opendir(template);
    mane_status status = listing ? MANE_OK
                                 : complain(MANE_FAILED, "cannot read the template %s: %s",
                                            template, strerror(errno));
    for (const struct dirent *item = NULL;
         listing && status == MANE_OK && (item = readdir(listing));) {
        status = item->d_name[0] == '.' ? MANE_OK : copy_file(template, item->d_name, path, name);
    }
    if (listing) {
        (void)closedir(listing);
    }
    if (status == MANE_OK) {
        (void)fprintf(stderr, "mane: wrote %s; its README.md says how to build it\n", path);
    }
    free(template);
    return status;
}
