#include "obj/mtl.h"

#include "read/face_sets.h"
#include "read/text.h"
#include "unicode.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t"

typedef struct entry {
    const char *name; /* NULL before the first */
    float color[3];
    const char *image; /* a path, or NULL */
} entry;

static const char *next_line(const char *at) {
    at += strcspn(at, "\r\n");
    return at + strspn(at, "\r\n" BLANKS);
}

static bool starts_with_word(const char *line) {
    line += strspn(line, BLANKS);
    line += strspn(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-.0123456789");
    return strchr(BLANKS "#\r\n", *line) != NULL;
}

/* The rest of the line, if it starts with the keyword and has more. */
static const char *after_keyword(mane_call *call, const char *line, const char *keyword) {
    size_t length = strlen(keyword);
    line += strspn(line, BLANKS);
    if (strncasecmp(line, keyword, length) != 0 || strspn(line + length, BLANKS) == 0) {
        return NULL;
    }
    line += length + strspn(line + length, BLANKS);
    length = strcspn(line, "\r\n");
    while (length > 0 && strchr(BLANKS, line[length - 1])) {
        length--;
    }
    return length > 0 ? scratch_format(call, "%.*s", (int)length, line) : NULL;
}

static const char *path_beside(const source *file, const char *name, size_t length) {
    bool quoted = length > 2 && name[0] == '"' && name[length - 1] == '"';
    name += quoted;
    const char *slash = *name == '/' ? NULL : strrchr(file->path, '/');
    int folder = slash ? (int)(slash + 1 - file->path) : 0;
    char *path = (char *)scratch_format(file->call, "%.*s%.*s", folder, file->path,
                                        (int)(quoted ? length - 2 : length), name);
    for (char *at = *path ? path + folder : path; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    return path;
}

/* Options come before the name, which may have spaces. */
static const char *skip_options(const source *library, const char *at) {
    for (bool in_option = false;;) {
        size_t length = strcspn(at, BLANKS);
        decimal number;
        bool is_value = scan_decimal(at, &number) == at + length || strncmp(at, "on ", 3) == 0 ||
                        strncmp(at, "off ", 4) == 0;
        if (!at[length] || !(*at == '-' || (in_option && is_value))) {
            return at;
        }
        if (!library->declaring && length == 2 && (at[1] == 's' || at[1] == 'o')) {
            mane_report(library->call, MANE_WARNING,
                        "%s: the scales and offsets of textures (-s, -o) are not applied",
                        library->path);
        }
        in_option = true;
        at += length + strspn(at + length, BLANKS);
    }
}

/* One number stands for all three. */
static bool parse_color(const source *library, const char *at, entry *into) {
    for (int c = 0; c < 3; c++) {
        decimal number;
        const char *end = scan_decimal(at, &number);
        if (!end || (*end && !strchr(BLANKS "#", *end)) || !isfinite(decimal_to_float(&number))) {
            return fail_source(library, "`Kd` of %s must be one or three numbers", into->name);
        }
        into->color[c] = decimal_to_float(&number);
        at = end + strspn(end, BLANKS);
        if (c == 0 && (!*at || *at == '#')) {
            into->color[1] = into->color[2] = into->color[0];
            break;
        }
    }
    return true;
}

static bool is_there(const source *file, const char *path, bool warns) {
    bool found = access(path, F_OK) == 0;
    if (!found && warns) {
        mane_report(file->call, MANE_WARNING, "%s names %s, which is missing", file->path, path);
    }
    return found;
}

/* An image replaces `Kd`, which exporters leave at black or grey beside one. */
static bool finish_entry(source *library, const entry *own, mane_value *mesh) {
    static const float white[] = {1, 1, 1};
    mane_call *call = library->call;
    if (!mesh && own->image) {
        mane_need_file(call, own->image);
    }
    if (!mesh || !own->name ||
        !mane_get(call, mesh, MANE_FACE, scratch_format(call, MATERIAL_PREFIX "%s", own->name))) {
        return !mane_stopped(call);
    }
    if (!own->image || !is_there(library, own->image, true)) {
        return describe_material(library, mesh, own->name, own->color, NULL, 0);
    }
    source image = source_at(call, own->image);
    void *bytes = read_whole(&image);
    close_source(&image);
    bool described = bytes && describe_material(library, mesh, own->name, white, bytes, image.size);
    mane_scratch_free(call, bytes);
    return described;
}

static bool read_entries(source *library, const char *text, mane_value *mesh) {
    mane_call *call = library->call;
    entry own = {0};
    bool ok = true;
    for (const char *line = text, *rest; ok && *line; line = next_line(line)) {
        if (!starts_with_word(line)) {
            ok = fail_source(library, "line %zu is no MTL statement", line_number(text, line));
        } else if ((rest = after_keyword(call, line, "newmtl"))) {
            ok = finish_entry(library, &own, mesh);
            own = (entry){rest, {0.8f, 0.8f, 0.8f}, NULL};
        } else if (own.name && (rest = after_keyword(call, line, "Kd"))) {
            ok = parse_color(library, rest, &own);
        } else if (own.name && (rest = after_keyword(call, line, "map_Kd"))) {
            rest = skip_options(library, rest);
            own.image = path_beside(library, rest, strlen(rest));
        }
    }
    return ok && finish_entry(library, &own, mesh);
}

static bool read_library(const source *obj, const char *path, mane_value *mesh) {
    if (!mesh) {
        mane_need_file(obj->call, path);
    }
    if (mane_stopped(obj->call) || !is_there(obj, path, mesh != NULL)) {
        return !mane_stopped(obj->call);
    }
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0) {
        return true; /* as some programs write for a mesh without materials */
    }
    source library = source_at(obj->call, path);
    library.declaring = !mesh;
    const char *text = read_text(&library);
    close_source(&library);
    return text && read_entries(&library, text, mesh);
}

/* A statement may name several files, and a name may have spaces. */
bool read_material_libraries(const source *obj, const char *text, mane_value *mesh) {
    for (const char *line = text; *line; line = next_line(line)) {
        for (const char *names = after_keyword(obj->call, line, "mtllib"); names && *names;) {
            const char *end = strcasestr(names, ".mtl ");
            size_t length = end ? (size_t)(end - names) + strlen(".mtl") : strlen(names);
            if (!read_library(obj, path_beside(obj, names, length), mesh)) {
                return false;
            }
            names += length + strspn(names + length, BLANKS);
        }
    }
    return true;
}
