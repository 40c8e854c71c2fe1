/* Each parser gets a good file cut short and changed at random. It must refuse the result with a
 * message that names a file, or give a value that passes the engine's validation. */
#include "reading.h"

#include "math/random.h"

#include <stdlib.h>
#include <string.h>

enum { CUTS = 100, MUTATIONS = 400 };

/* Damage to a glTF file can change its buffer's name, so this asks the graph what it has read. */
static bool names_an_input_file(const mane_graph *graph, const char *message) {
    const char *path = NULL;
    for (size_t i = 0; (path = mane_graph_input_file(graph, i)); i++) {
        const char *at = strstr(message, format(": %s", path));
        if (path[0] && at && at[2 + strlen(path)] == ':') {
            return true;
        }
    }
    return false;
}

static bool loads(mane_graph *graph, const char *path, const char *bytes, size_t size) {
    write_bytes(path, bytes, size);
    mane_graph_refresh(graph);
    mane_error error = {0};
    const mane_value *value = mane_graph_evaluate(graph, "file", 2.5, &error);
    bool loaded = value != NULL;
    assert_quietly(loaded || names_an_input_file(graph, error.message), "no file is named in: %s",
                   error.message);
    mane_value_release(value);
    mane_error_clear(&error);
    return loaded;
}

static void mutate(char *bytes, size_t size, int32_t trial) {
    static const char telling[] = "\0\1\x7f\x80\xff"
                                  "0199-e.,/\n []\"";
    for (uint32_t change = 0; change <= (uint32_t)trial % 3; change++) {
        uint64_t bits = random_bits(5, trial, change);
        char *at = bytes + (bits >> 32) % size;
        *at = (char)(bits & 1 ? *at ^ 1 << (bits >> 1 & 7)
                              : telling[(bits >> 8) % (sizeof telling - 1)]);
    }
}

/* `path` is the file to damage. A cut must always be noticed unless the format is `open_ended`. */
static void damage(mane_graph *graph, const char *path, bool open_ended) {
    size_t size;
    const char *good = read_bytes(path, &size);
    char *changed = test_alloc(size, 1);
    ck_assert(loads(graph, path, good, size));
    const char *seeds = getenv("MANE_FUZZ_SEEDS"); /* a folder, set by tests/fuzz/run */
    if (seeds) {
        write_bytes(format("%s/%s", seeds, path), good, size);
        return;
    }
    for (size_t cut = 0; cut < CUTS; cut++) {
        size_t kept = cut * size / CUTS;
        assert_quietly(!loads(graph, path, good, kept) || open_ended, "%zu of %zu bytes load", kept,
                       size);
    }
    int refused = 0;
    for (int32_t trial = 0; trial < MUTATIONS; trial++) {
        mutate(memcpy(changed, good, size), size, trial);
        refused += !loads(graph, path, changed, size);
    }
    ck_assert_int_gt(refused, 0);
    ck_assert(loads(graph, path, good, size));
}

static void damage_written(const char *kind, const char *path, const char *scene, bool open_ended) {
    (strcmp(kind, "mesh") == 0 ? write_moving_mesh : write_moving_curves)("source.json");
    run_sinks(copier(scene, kind, "source.json", path, ""));
    damage(reader_in("", kind, path, ""), path, open_ended);
}

START_TEST(text_formats) {
    damage_written("mesh", "mesh.json", "'frames': [2, 3]", true);
    damage_written("curves", "hair.json", "", false);
    damage_written("mesh", "mesh.obj", "", true);
    damage_written("curves", "hair.obj", "", true);
}
END_TEST

START_TEST(alembic) {
    damage_written("mesh", "mesh.abc", "'frames': [1, 4]", false);
    damage_written("curves", "hair.abc", "'frames': [1, 4]", false);
    size_t size;
    const char *bytes = read_bytes(HIERARCHY_ABC, &size);
    write_bytes("tree.abc", bytes, size);
    damage(reader_in("", "mesh", "tree.abc", ""), "tree.abc", false);
}
END_TEST

START_TEST(grooms_and_caches) {
    damage_written("curves", "a.hair", "", false);
    damage_written("mesh", "a.pc2", "'frames': [1, 4]", false);
    damage_written("mesh", "a.mdd", "'frames': [1, 4]", false);
    static const uint32_t tressfx[32 + 4] = {0x40800000, 2, 3, 32, 128};
    write_bytes("a.tfx", tressfx, sizeof tressfx);
    damage(reader_in("", "curves", "a.tfx", ""), "a.tfx", false);
}
END_TEST

START_TEST(gltf) {
    write_rig("rig.gltf", NULL, NULL);
    damage(reader_in("", "mesh", "rig.gltf", "'animation': 'glide'"), "rig.gltf", false);
    damage(reader_in("", "mesh", "rig.gltf", ""), "rig data.bin", false);

    write_rig("rig.gltf", "'uri': 'rig%20data.bin', ", "");
    size_t json_size;
    size_t data_size;
    const char *json = read_bytes("rig.gltf", &json_size);
    const char *data = read_bytes("rig data.bin", &data_size);
    uint32_t size = (uint32_t)(28 + json_size + data_size);
    char *glb = test_alloc(size, 1);
    char *to = mempcpy(glb, (uint32_t[]){0x46546c67, 2, size, (uint32_t)json_size, 0x4e4f534a}, 20);
    to = mempcpy(mempcpy(to, json, json_size), (uint32_t[]){(uint32_t)data_size, 0x004e4942}, 8);
    memcpy(to, data, data_size);
    write_bytes("rig.glb", glb, size);
    damage(reader_in("", "mesh", "rig.glb", "'animation': 'swell'"), "rig.glb", false);
}
END_TEST

START_TEST(tressfx_mesh) {
    write_text("a.tfxmesh", "numOfBones 1\n0 root\nnumOfVertices 3\n0 0 0 0 0 0 1 0 0 0 0 1 0 0 0\n"
                            "1 1 0 0 0 0 1 0 0 0 0 1 0 0 0\n2 0 1 0 0 0 1 0 0 0 0 1 0 0 0\n"
                            "numOfTriangles 1\n0 0 1 2");
    damage(reader_in("", "mesh", "a.tfxmesh", "'joints': true"), "a.tfxmesh", false);
}
END_TEST

#ifdef HAS_FBX_MODULE
START_TEST(fbx) {
    size_t size;
    const char *name = _i ? "arm.fbx" : "strip.fbx";
    const char *bytes = read_bytes(format("%s/tests/fbx/%s", MANE_SOURCE_FOLDER, name), &size);
    size -= _i ? 0 : 1; /* the last line's end, without which nothing is lost */
    write_bytes(name, bytes, size);
    damage(reader_in("", "mesh", name, "'joints': true, 'materials': true, 'face_sets': true"),
           name, false);
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_test(tests, text_formats);
    tcase_add_test(tests, alembic);
    tcase_add_test(tests, grooms_and_caches);
    tcase_add_test(tests, gltf);
    tcase_add_test(tests, tressfx_mesh);
#ifdef HAS_FBX_MODULE
    tcase_add_loop_test(tests, fbx, 0, 2);
#endif
}
