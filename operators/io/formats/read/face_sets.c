#include "read/face_sets.h"

#include "images/image.h"

/* Each takes a byte for every face. */
enum { MOST_NAMES = 2000 };

uint8_t *face_flags(const source *file, mane_value *mesh, const char *prefix, const char *name) {
    mane_call *call = file->call;
    const char *whole = scratch_format(call, "%s%s", prefix, name);
    const mane_array *known = mane_get(call, mesh, MANE_FACE, whole);
    if (known && known->scalar == MANE_U8 && known->components == 1) {
        return (uint8_t *)known->data;
    }
    if (mane_attribute_at(call, mesh, MOST_NAMES)) {
        fail_source(file,
                    "a mesh can have about %d face sets and materials, and this has more; read a "
                    "part with `object`",
                    MOST_NAMES);
        return NULL;
    }
    size_t count = domain_count(call, mesh, MANE_FACE);
    uint8_t *flags = mane_add(call, mesh, MANE_FACE, whole, MANE_U8, 1, count);
    return flags ? memset(flags, 0, count) : NULL;
}

/* As in glTF it is kept as a PNG or a JPEG, which a browser can show too. */
static bool keep_image(source *file, const char *key, const char *material, mane_array bytes) {
    mane_call *call = file->call;
    const char *name = scratch_format(call, "%s: the texture of %s", file->path, material);
    image_kind kind = kind_of_image(bytes.data, bytes.count);
    if (kind == IMAGE_UNKNOWN) {
        mane_report(call, MANE_WARNING, "%s is left out: it must be a PNG, JPEG, TIFF or EXR",
                    name);
        return true;
    }
    bool as_it_is = kind == IMAGE_PNG || kind == IMAGE_JPEG;
    if (!as_it_is && !transcode_to_png(call, name, &bytes)) {
        return false;
    }
    bool kept = add_copy(call, file->images, MANE_WHOLE, key, MANE_U8, 1, bytes.data, bytes.count);
    mane_scratch_free(call, as_it_is ? NULL : (void *)bytes.data);
    return kept;
}

static bool add_image(source *file, mane_value *mesh, const char *material, mane_array bytes) {
    mane_call *call = file->call;
    const char *key = scratch_format(call, IMAGE_PREFIX "%s", material);
    if (!file->images && !(file->images = mane_create(call, MANE_RECORD))) {
        return false;
    }
    return (mane_get(call, file->images, MANE_WHOLE, key) ||
            keep_image(file, key, material, bytes)) &&
           mane_share(call, mesh, MANE_WHOLE, key, mane_get(call, file->images, MANE_WHOLE, key));
}

bool describe_material(source *file, mane_value *mesh, const char *name, const float color[3],
                       const void *image, size_t image_size) {
    mane_call *call = file->call;
    return add_copy(call, mesh, MANE_WHOLE, scratch_format(call, BASE_COLOR_PREFIX "%s", name),
                    MANE_F32, 3, color, 1) &&
           (!image || add_image(file, mesh, name, (mane_array){image, image_size, 1, MANE_U8}));
}

static bool add_raw_face_set(source *file, const char *path, const raw_face_set *set,
                             mane_value *mesh) {
    uint8_t *flags =
        face_flags(file, mesh, set->is_material ? MATERIAL_PREFIX : FACE_SET_PREFIX, set->name);
    size_t count = domain_count(file->call, mesh, MANE_FACE);
    for (size_t i = 0; flags && i < set->faces.count; i++) {
        double face = array_number(&set->faces, i);
        if (!(face >= 0 && face < (double)count)) {
            return fail_source(file, "`%s` of %s lists face %g, but there are %zu faces", set->name,
                               path, face, count);
        }
        flags[(size_t)face] = 1;
    }
    return flags && (!set->has_color || describe_material(file, mesh, set->name, set->color,
                                                          set->image, set->image_size));
}

bool add_raw_face_sets(source *file, const raw_object *raw, mane_value *mesh) {
    for (size_t i = 0; i < raw->face_set_count; i++) {
        if (!add_raw_face_set(file, raw->path, &raw->face_sets[i], mesh)) {
            return false;
        }
    }
    return true;
}

bool share_material_looks(mane_call *call, mane_value *to, const mane_value *from) {
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(call, from, i)); i++) {
        bool is_look = !*next->domain && (after_prefix(next->name, BASE_COLOR_PREFIX) ||
                                          after_prefix(next->name, IMAGE_PREFIX));
        if (is_look && !mane_share(call, to, MANE_WHOLE, next->name, next->array)) {
            return false;
        }
    }
    return true;
}
