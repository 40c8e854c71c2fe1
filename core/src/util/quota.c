#include "util/quota.h"

#include "util/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_LISTING = 16 << 20 };

/* The first or second number of a group's file; NAN for "max", -1 or no file. */
static double read_limit(const char *group, const char *name, int index) {
    char *path = path_join(group, name);
    text contents = {0};
    char *rest = read_file(path, 256, &contents) == 0 ? contents.chars : NULL;
    long long number = 0;
    for (int i = 0; rest && i <= index; i++) {
        number = strtoll(rest, &rest, 10);
    }
    free(contents.chars);
    free(path);
    return number > 0 ? (double)number : NAN;
}

/* fmin() passes over NAN. */
static void apply_group(const char *group, quota *least) {
    double unified = read_limit(group, "cpu.max", 0) / read_limit(group, "cpu.max", 1);
    double legacy =
        read_limit(group, "cpu.cfs_quota_us", 0) / read_limit(group, "cpu.cfs_period_us", 0);
    least->processors = fmin(least->processors, fmin(unified, legacy));
    least->bytes = fmin(least->bytes, fmin(read_limit(group, "memory.max", 0),
                                           read_limit(group, "memory.limit_in_bytes", 0)));
}

/* A mount shows its hierarchy from `root` down, which in a container is not the top. */
static void apply_ancestors(const char *mount, const char *root, const char *group, quota *least) {
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, hidden) != 0 || (group[hidden] && group[hidden] != '/')) {
        return;
    }
    char *folder = string_format("%s%s/", mount, group + hidden);
    for (char *slash = NULL; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        apply_group(folder, least);
    }
    free(folder);
}

static bool has_option(const char *options, const char *name) {
    char *all = string_format(",%s,", options);
    char *one = string_format(",%s,", name);
    bool found = strstr(all, one) != NULL;
    free(all);
    free(one);
    return found;
}

/* The kernel writes a space or a backslash in a path as three octal digits. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++) {
        bool escaped = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to =
            (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0') : *from);
        from += escaped ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* A line of mountinfo is "id parent device ROOT MOUNT ... - TYPE source OPTIONS". */
static void apply_mount(char *line, const char *controllers, const char *group, quota *least) {
    enum { ROOT = 3, MOUNT = 4, MOST_FIELDS = 32 };
    char *fields[MOST_FIELDS];
    size_t count = 0;
    while (line && count < MOST_FIELDS) {
        fields[count++] = strsep(&line, " ");
    }
    if (count > MOUNT + 3 &&
        strcmp(fields[count - 3], controllers[0] ? "cgroup" : "cgroup2") == 0 &&
        (!controllers[0] || has_option(fields[count - 1], controllers))) {
        apply_ancestors(unescape(fields[MOUNT]), unescape(fields[ROOT]), group, least);
    }
}

/* A line of the file "cgroup" is "id:CONTROLLERS:GROUP", with no controllers in version 2. */
static void apply_membership(char *line, const char *mounts, quota *least) {
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line ||
        (controllers[0] && !has_option(controllers, "cpu") && !has_option(controllers, "memory"))) {
        return;
    }
    char *copy = alloc_string(mounts);
    for (char *rest = copy; rest;) {
        apply_mount(strsep(&rest, "\n"), controllers, line, least);
    }
    free(copy);
}

static char *read_listing(const char *process, const char *name) {
    char *path = path_join(process, name);
    text contents = {0};
    text_add(&contents, "");
    (void)read_file(path, LARGEST_LISTING, &contents);
    free(path);
    return contents.chars;
}

quota find_quota(const char *process) {
    quota least = {INFINITY, INFINITY};
    char *groups = read_listing(process, "cgroup");
    char *mounts = read_listing(process, "mountinfo");
    for (char *rest = groups; rest;) {
        apply_membership(strsep(&rest, "\n"), mounts, &least);
    }
    free(groups);
    free(mounts);
    return least;
}
