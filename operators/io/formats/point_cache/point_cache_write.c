#include "point_cache/point_cache.h"
#include "write/write.h"

/* The bytes written so far tell how many points the earlier samples had. */
static bool check_count(const target *file, size_t header_size, size_t count) {
    size_t before = (file->out.position - header_size) / sizeof(vec3) / file->sample;
    return count == before ||
           mane_fail(file->out.call,
                     "the point count changes from %zu to %zu, which a point cache "
                     "cannot hold; write .abc or .usda",
                     before, count);
}

static bool put_pc2_header(target *file, size_t count) {
    const double *frames = file->frames;
    double step = file->frame_count > 1 ? frames[1] - frames[0] : 1;
    for (size_t i = 2; i < file->frame_count; i++) {
        if (fabs(frames[i] - frames[i - 1] - step) > 1e-6) {
            return mane_fail(file->out.call, "a .pc2 file needs evenly spaced samples; write .mdd "
                                             "or .abc");
        }
    }
    pc2_header header = {PC2_SIGNATURE,    1,           (uint32_t)count,
                         (float)frames[0], (float)step, (uint32_t)file->frame_count};
    put_bytes(&file->out, &header, sizeof header);
    return true;
}

static bool write_pc2(target *file, const mane_value *geometry) {
    const mane_array *points = mane_get(file->out.call, geometry, MANE_POINT, "P");
    bool ok = file->sample == 0 ? put_pc2_header(file, points->count)
                                : check_count(file, sizeof(pc2_header), points->count);
    put_bytes(&file->out, points->data, array_bytes(points));
    return ok;
}

static void put_big_endian(output *out, const void *words, size_t count) {
    list swapped = {0};
    out->failed |= !list_append(out->call, &swapped, words, count, 4);
    swap_words(swapped.items, swapped.count);
    put_bytes(out, swapped.items, 4 * swapped.count);
    mane_scratch_free(out->call, swapped.items);
}

static bool write_mdd(target *file, const mane_value *geometry) {
    const mane_scene *scene = file->out.call->scene;
    const mane_array *points = mane_get(file->out.call, geometry, MANE_POINT, "P");
    if (file->sample == 0) {
        put_big_endian(&file->out,
                       (uint32_t[]){(uint32_t)file->frame_count, (uint32_t)points->count}, 2);
        for (size_t i = 0; i < file->frame_count; i++) {
            put_big_endian(&file->out,
                           &(float){(float)((file->frames[i] - scene->first_frame) / scene->fps)},
                           1);
        }
    } else if (!check_count(file, 8 + 4 * file->frame_count, points->count)) {
        return false;
    }
    put_big_endian(&file->out, points->data, 3 * points->count);
    return true;
}

const writer pc2_writer = {.extensions = ".pc2", .write_sample = write_pc2};
const writer mdd_writer = {.extensions = ".mdd", .write_sample = write_mdd};
