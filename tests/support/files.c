/* Files for tests. */
#include "harness.h"
#include "lifetime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_quietly(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
                   "cannot write %s", path);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void write_json(const char *path, const char *text) {
    write_text(path, with_double_quotes(text));
}

char *read_bytes(const char *path, size_t *size) {
    struct stat status;
    assert_quietly(stat(path, &status) == 0, "there is no file %s", path);
    size_t length = (size_t)status.st_size;
    char *bytes = test_alloc(length + 1, 1);
    FILE *file = fopen(path, "rb");
    assert_quietly(file && fread(bytes, 1, length, file) == length && fclose(file) == 0,
                   "cannot read %s", path);
    if (size) {
        *size = length;
    }
    return bytes;
}

const char *data_path(const char *name) {
    const char *folder = getenv("MANE_TEST_DATA");
    folder = folder ? folder : MANE_SOURCE_FOLDER "/../shared/data";
    struct stat status;
    if (stat(folder, &status) != 0) {
        printf("SKIPPED: a test needs %s; set MANE_TEST_DATA to the data's folder\n", name);
        (void)fflush(stdout);
        return NULL;
    }
    return format("%s/%s", folder, name);
}

const char *asset_path(const char *name) {
    return format("%s/graphs/assets/%s", MANE_SOURCE_FOLDER, name);
}

const char *character_params(int character) {
    const char *path = character == CRITTER
                           ? asset_path("critter.glb")
                           : data_path(character == FOX ? "gltf/Fox.glb" : "gltf/CesiumMan.glb");
    const char *options = character == FOX ? ", 'units': 'cm', 'animation': 'Run'" : "";
    return path ? format("'path': '%s', 'loop': true %s", path, options) : NULL;
}
