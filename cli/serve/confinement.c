/* The graph file on disk is trusted; edits from a page are not. Edits may read below the graph's
 * folder and write below the output folder. They may use any other file, script or environment
 * variable only if the graph file names it for the same use. */
#include "serve/confinement.h"

#include "alloc.h"
#include "files.h"
#include "messages.h"
#include "serve/unchecked.h"
#include "session.h"

#include <ctype.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Like realpath(), but the last components need not exist; to free. NULL when the path goes through
 * a broken link, or through `..` out of a missing folder. */
static char *resolve(const char *path) {
    char *known = string_format("%s%s", path[0] == '/' ? "" : "./", path);
    char *rest = alloc_string("");
    char *real = NULL;
    struct stat link;
    while (!(real = realpath(known[0] ? known : "/", NULL)) && errno == ENOENT &&
           lstat(known, &link) != 0) {
        char *slash = strrchr(known, '/');
        if (!slash || strcmp(slash, "/..") == 0) {
            break;
        }
        char *longer =
            string_format("%s%s", slash[1] && strcmp(slash, "/.") != 0 ? slash : "", rest);
        free(rest);
        rest = longer;
        *slash = '\0';
    }
    char *whole = real ? string_format("%s%s", strcmp(real, "/") == 0 ? "" : real, rest) : NULL;
    free(real);
    free(rest);
    free(known);
    return whole;
}

/* The part from the slash after `folder`; NULL when it is not below. */
static const char *part_below(const char *folder, const char *real) {
    size_t length = strlen(folder);
    return real && strncmp(real, folder, length) == 0 && real[length] == '/' ? real + length : NULL;
}

/* Skips a frame as `####` spells it, such as 0012, -0003 or 0012.25. NULL when there is none. */
static const char *skip_frame(const char *at, bool fraction) {
    at += *at == '-';
    if (!isdigit((unsigned char)*at)) {
        return NULL;
    }
    at += strspn(at, "0123456789");
    return !fraction ? at : *at == '.' ? skip_frame(at + 1, false) : NULL;
}

static bool matches_sequence(const char *pattern, const char *path) {
    const char *run = strstr(pattern, "####");
    if (!run || strncmp(pattern, path, (size_t)(run - pattern)) != 0) {
        return strcmp(pattern, path) == 0;
    }
    const char *after = run + strspn(run, "#");
    const char *whole = skip_frame(path + (run - pattern), false);
    const char *fractional = skip_frame(path + (run - pattern), true);
    return (whole && matches_sequence(after, whole)) ||
           (fractional && matches_sequence(after, fractional));
}

static bool is_granted(const confinement *self, mane_access access, const char *subject) {
    const string_list *granted = &self->granted[access];
    for (size_t i = 0; i < granted->count; i++) {
        if (strcmp(granted->items[i], subject) == 0 ||
            matches_sequence(granted->items[i], subject)) {
            return true;
        }
    }
    return false;
}

/* As is_granted(), however the graph's file spells it. */
static bool is_named_for(const confinement *self, mane_access access, const char *real) {
    const string_list *granted = &self->granted[access];
    bool found = false;
    for (size_t i = 0; i < granted->count && !found; i++) {
        char *file = resolve(granted->items[i]);
        found = file && strcmp(file, real) == 0;
        free(file);
    }
    return found;
}

static bool is_code(const confinement *self, const char *real) {
    static const char *const extensions[] = {".py", ".pyc", ".pth", ".so", ".sh"};
    const char *extension = strrchr(real, '.');
    for (size_t i = 0; extension && i < MANE_COUNT(extensions); i++) {
        if (strcmp(extension, extensions[i]) == 0) {
            return true;
        }
    }
    return is_named_for(self, MANE_ACCESS_RUN, real);
}

static int by_name(const void *a, const void *b) {
    return strcmp(a, b);
}

/* False when the file is there, and is not one that a page has written. */
static bool claim(confinement *self, const char *real) {
    struct stat existing;
    uv_mutex_lock(&self->lock);
    bool own = tfind(real, &self->own_files, by_name) != NULL;
    if (!own && lstat(real, &existing) != 0) {
        own = must_have(tsearch(alloc_string(real), &self->own_files, by_name)) != NULL;
    }
    uv_mutex_unlock(&self->lock);
    return own;
}

static const char *refuse_writing(confinement *self, const char *real, bool granted) {
    const char *below = part_below(self->output_folder, real);
    if (!below) {
        return "the viewer writes only below the output folder; choose that with --out";
    }
    if (strstr(below, "/.") || strcmp(real, self->graph_file) == 0 || is_code(self, real)) {
        return "the viewer writes no hidden file, no code, and not over the graph";
    }
    return granted || claim(self, real) ? NULL
                                        : "the file exists, and is not an output of this graph; "
                                          "choose another name, or remove it";
}

/* Operators name the library that they load for USD or FBX, to have it in their keys. */
static bool is_own_library(const char *real, const char *name) {
    char *path = string_format("%s/../lib/libmane_%s.so", program_folder(), name);
    char *own = resolve(path);
    bool same = real && own && strcmp(real, own) == 0;
    free(own);
    free(path);
    return same;
}

static bool is_readable(const confinement *self, const char *real) {
    bool found = false;
    for (size_t i = 0; real && i < self->readable.count && !found; i++) {
        const char *folder = self->readable.items[i];
        found = part_below(folder, real) || strcmp(folder, real) == 0;
    }
    return found;
}

bool confinement_shows(const confinement *self, const char *path) {
    char *real = resolve(path);
    bool shown = is_readable(self, real);
    free(real);
    return shown;
}

const char *confinement_refuse_data(const confinement *self, const char *path, const char *folder) {
    char *real = resolve(path);
    char *real_folder = resolve(folder);
    const char *below = part_below(self->readable.items[0], real);
    bool allowed =
        below && !strstr(below, "/.") && part_below(self->readable.items[0], real_folder);
    free(real_folder);
    free(real);
    return allowed ? NULL : "it must be below the graph's folder, and not hidden";
}

static const char *refuse_reading(const confinement *self, const char *real) {
    return is_readable(self, real) || is_own_library(real, "openusd") || is_own_library(real, "fbx")
               ? NULL
               : "it is outside the graph's folder; name it in the graph's file with a text "
                 "editor, or serve with --browse";
}

const char *confinement_guard(void *user, mane_access access, const char *subject) {
    confinement *self = user;
    if ((size_t)access >= MANE_COUNT(self->granted)) {
        return "the viewer does not allow that";
    }
    bool granted = is_granted(self, access, subject);
    if (self->trusting && !granted) {
        append(&self->granted[access], alloc_string(subject));
    }
    if (self->trusting || (granted && access != MANE_ACCESS_WRITE)) {
        return NULL;
    }
    if (access == MANE_ACCESS_RUN || access == MANE_ACCESS_VARIABLE) {
        return "the viewer cannot add one; name it in the graph's file with a text editor";
    }
    char *real = resolve(subject);
    const char *reason = access == MANE_ACCESS_READ ? refuse_reading(self, real)
                                                    : refuse_writing(self, real, granted);
    free(real);
    return reason;
}

typedef struct vetting {
    confinement *rules;
    char *refusal;
} vetting;

static const char *note_refusal(void *user, mane_access access, const char *subject) {
    vetting *self = user;
    const char *reason = confinement_guard(self->rules, access, subject);
    if (!reason || (access == MANE_ACCESS_WRITE && is_granted(self->rules, access, subject))) {
        return NULL;
    }
    if (!self->refusal) {
        self->refusal = string_format("not saved, because it names %s: %s", subject, reason);
    }
    return reason;
}

char *confinement_vet(confinement *self, mane_engine *engine, const char *path, const char *text) {
    vetting found = {.rules = self};
    mane_graph_options wanted = {.struct_size = sizeof wanted,
                                 .output_folder = self->output_folder,
                                 .tolerant = true,
                                 .guard = note_refusal,
                                 .user = &found};
    mane_graph *graph = mane_graph_parse(engine, text, strlen(text), path, &wanted, NULL);
    bool inspected = graph && mane_graph_inspect(graph, NULL) != MANE_CANCELLED;
    if (graph && !found.refusal) {
        found.refusal = refuse_unchecked(&self->settings, graph, text);
    }
    mane_graph_destroy(graph);
    return found.refusal || inspected ? found.refusal : string_format("interrupted; save again");
}

static const char *refuse_creating(const confinement *self, const char *real) {
    const char *below = part_below(self->readable.items[0], real);
    struct stat existing;
    if (!below || strstr(below, "/.")) {
        return "the viewer makes presets only in the graph's folder, and no hidden one";
    }
    if (lstat(real, &existing) == 0 || strcmp(real, self->graph_file) == 0) {
        return "the file exists; choose another name";
    }
    /* It would be trusted at once, with settings that were written for another. */
    return is_named_for(self, MANE_ACCESS_READ, real) || is_named_for(self, MANE_ACCESS_RUN, real)
               ? "the graph's file names it already; choose another name"
               : NULL;
}

char *confinement_vet_preset(confinement *self, mane_engine *engine, const char *path,
                             const char *text) {
    char *real = resolve(path);
    const char *reason = refuse_creating(self, real);
    free(real);
    return reason ? string_format("not saved, because %s", reason)
                  : confinement_vet(self, engine, path, text);
}

static bool add_readable(confinement *self, const char *folder) {
    char *real = resolve(folder);
    if (real) {
        append(&self->readable, real);
    }
    return real != NULL;
}

static bool add_browsed(confinement *self, const string_list *browsed) {
    for (size_t i = 0; i < browsed->count; i++) {
        struct stat status;
        const char *folder = browsed->items[i];
        if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || !add_readable(self, folder)) {
            complain(MANE_INVALID, "--browse: %s is not a folder", folder);
            return false;
        }
    }
    return true;
}

bool confinement_init(confinement *self, const char *graph_path, const char *output_folder,
                      const string_list *browsed) {
    char *folder = folder_of(graph_path);
    *self = (confinement){.graph_file = resolve(graph_path),
                          .output_folder = resolve(output_folder ? output_folder : folder)};
    (void)uv_mutex_init(&self->lock);
    bool has_graph = self->graph_file && add_readable(self, folder);
    free(folder);
    if (!has_graph || !self->output_folder) {
        complain(MANE_INVALID, "%s leads nowhere", has_graph ? output_folder : graph_path);
    }
    return has_graph && self->output_folder && add_browsed(self, browsed);
}

void confinement_free(confinement *self) {
    for (size_t access = 0; access < MANE_COUNT(self->granted); access++) {
        free_strings(&self->granted[access]);
    }
    tdestroy(self->own_files, free);
    uv_mutex_destroy(&self->lock);
    free(self->graph_file);
    free_strings(&self->readable);
    free_strings(&self->settings);
    free(self->output_folder);
}
