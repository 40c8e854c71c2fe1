/* Writes the lines that `mane dump` prints. */
#include "write/write.h"

static bool put_piece(void *out, const void *bytes, size_t size) {
    put_bytes(out, bytes, size);
    return output_ok(out);
}

static bool write_json(target *file, const mane_value *geometry) {
    return file->out.text->dump(geometry, file->frames[file->sample], put_piece, &file->out);
}

const writer json_writer = {.extensions = ".json", .write_sample = write_json};
