#include "obj/sets.h"

#include "read/face_sets.h"

static bool flag_faces(const source *file, mane_value *mesh, const obj_naming *run,
                       const char *name, size_t end) {
    uint8_t *flags =
        face_flags(file, mesh, run->kind == 'u' ? MATERIAL_PREFIX : FACE_SET_PREFIX, name);
    return flags && memset(flags + run->first_face, 1, end - run->first_face);
}

/* The rest of the line is one name, spaces and all. After `g` it is also several. */
static bool add_run(const source *file, mane_value *mesh, const obj_naming *run, size_t end) {
    size_t length = 0;
    for (size_t i = 0; i < run->length; i++) {
        bool after_blank = length < i;
        if (after_blank && run->text[i] == '#' && run->kind != 'u') {
            break;
        }
        length = strchr(" \t", run->text[i]) ? length : i + 1;
    }
    if (length == 0 || run->first_face == end) {
        return true;
    }
    const char *rest = scratch_format(file->call, "%.*s", (int)length, run->text);
    bool ok = flag_faces(file, mesh, run, rest, end);
    bool several = run->kind == 'g' && strpbrk(rest, " \t");
    for (const char *word; ok && several && (word = next_listed(file->call, &rest, " \t"));) {
        ok = !*word || flag_faces(file, mesh, run, word, end);
    }
    return ok;
}

/* A statement holds until the next of its kind. An object also ends a group. */
static bool add_runs(const source *file, const list *namings, char kind, mane_value *mesh) {
    const obj_naming *all = namings->items;
    const obj_naming *open = NULL;
    for (size_t i = 0; i < namings->count; i++) {
        if (all[i].kind == kind || (kind == 'g' && all[i].kind == 'o')) {
            if (open && !add_run(file, mesh, open, all[i].first_face)) {
                return false;
            }
            open = all[i].kind == kind ? &all[i] : NULL;
        }
    }
    return !open || add_run(file, mesh, open, domain_count(file->call, mesh, MANE_FACE));
}

bool add_obj_sets(const source *file, const list *namings, mane_value *mesh) {
    return add_runs(file, namings, 'o', mesh) && add_runs(file, namings, 'g', mesh) &&
           add_runs(file, namings, 'u', mesh);
}
