#include "read/choice.h"

#include <fnmatch.h>

/* A pattern selects by any run of the path's names: an object, or all below a parent. */
static bool pattern_selects(const char *pattern, const char *path) {
    size_t length = strlen(pattern);
    for (const char *tail = path; tail; tail = *tail ? strchr(tail + 1, '/') : NULL) {
        const char *from = tail + (*tail == '/' && *pattern != '/');
        if ((strncmp(pattern, from, length) == 0 && (!from[length] || from[length] == '/')) ||
            fnmatch(pattern, from, FNM_LEADING_DIR | FNM_NOESCAPE) == 0) {
            return true;
        }
        if (*pattern == '/') {
            return length == 1;
        }
    }
    return false;
}

bool wants_object(source *file, const char *path) {
    if (!*file->object) {
        return true;
    }
    const char *name = scratch_format(file->call, "%s", path);
    list_append(file->call, &file->names, &name, 1, sizeof name);
    bool wanted = pattern_selects(file->object, path); /* a name may itself hold a comma */
    const char *rest = strchr(file->object, ',') ? file->object : "";
    for (const char *pattern; !wanted && (pattern = next_listed(file->call, &rest, ","));) {
        wanted = pattern_selects(pattern, path);
    }
    return wanted;
}

bool offer_object(source *file, const char *path, visibility seen) {
    const char *name = seen == SHOWN ? scratch_format(file->call, "%s", path) : NULL;
    return !name || list_append(file->call, &file->shown, &name, 1, sizeof name);
}

static bool selects_only_hidden(const source *file, const char *pattern, const char *path) {
    bool only = pattern_selects(pattern, path);
    for (size_t i = 0; only && i < file->shown.count; i++) {
        only = !pattern_selects(pattern, ((const char **)file->shown.items)[i]);
    }
    return only;
}

bool wants_offered(source *file, const char *path, visibility seen) {
    bool selected = wants_object(file, path);
    if (!selected || seen == SHOWN || seen == SOMETIMES_SHOWN) {
        return selected;
    }
    if (!*file->object) {
        return seen == HIDDEN && file->shown.count == 0;
    }
    bool wanted = selects_only_hidden(file, file->object, path);
    const char *rest = strchr(file->object, ',') ? file->object : "";
    for (const char *pattern; !wanted && (pattern = next_listed(file->call, &rest, ","));) {
        wanted = selects_only_hidden(file, pattern, path);
    }
    return wanted;
}

bool fail_no_object(source *file) {
    const char *kind = file->wants_mesh ? "mesh" : "curves";
    if (!*file->object) {
        return fail_source(file, "the file holds no %s; if it holds %s, use read_%s", kind,
                           file->wants_mesh ? "curves" : "a mesh",
                           file->wants_mesh ? "curves" : "mesh");
    }
    if (file->names.count == 0) {
        return fail_source(file,
                           "the file holds no %s with a name, so none named '%s'; leave "
                           "`object` unset",
                           kind, file->object);
    }
    return fail_source(file, "the file holds no %s named '%s'; set `object` to one of: %s", kind,
                       file->object, join_names(file->call, file->names.items, file->names.count));
}
