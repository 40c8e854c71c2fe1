#include "reading.h"

static const char *more(const char *params) {
    return *params ? format(", %s", params) : "";
}

mane_graph *reader_in(const char *scene, const char *kind, const char *path, const char *params) {
    return load_nodes(scene, "'file': {'op': 'read_%s', 'params': {'path': '%s'%s}}", kind, path,
                      more(params));
}

const mane_value *mesh_from(const char *path, const char *params, double frame) {
    return evaluate(reader_in("", "mesh", path, params), "file", frame);
}

const mane_value *curves_from(const char *path, const char *params, double frame) {
    return evaluate(reader_in("", "curves", path, params), "file", frame);
}

const char *read_error(const char *kind, const char *path, const char *params) {
    return evaluate_error(reader_in("", kind, path, params), "file", 1);
}

mane_graph *copier(const char *scene, const char *kind, const char *from, const char *to,
                   const char *params) {
    return load_nodes(scene,
                      "'file': {'op': 'read_%s', 'params': {'path': '%s'}},"
                      "'out': {'op': 'write', 'inputs': {'geometry': 'file'},"
                      "        'params': {'path': '%s'%s}}",
                      kind, from, to, more(params));
}

void write_moving_curves(const char *path) {
    const char *text = "";
    for (int frame = 1; frame <= 4; frame++) {
        text = format("%s{'frame': %d, 'type': 'curves', 'offsets': [0, 2, 6], 'point': {'P': "
                      "[[%d,0,0], [0,1,0], [5,0,0], [5,3,0], [8,3,0], [8,0,6]], 'width': "
                      "[0.5, 0.25, 1, 1, 0.5, 0], 'wet': [0.0, 1, 0.5, 0, 0, %d]}, 'curve': {'id': "
                      "[7, 3], 'root_uv': [[0.25, 0.5], [1, 0]], 'part': [1, 2]}}\n",
                      text, frame, frame * frame, frame / 3);
    }
    write_json(path, text);
}

void write_moving_mesh(const char *path) {
    const char *text = "";
    for (int frame = 1; frame <= 4; frame++) {
        text = format("%s{'frame': %d, 'type': 'mesh', 'offsets': [0, 4, 7], 'vertices': "
                      "[0,1,2,3, 1,4,2], 'point': {'P': [[%d,0,0], [20,0,0], [20,9,0], [0,9,0], "
                      "[30,0,0.1]]}, 'corner': {'uv': [[0,0], [1,0], [1,1], [0,1], [0.5,0], "
                      "[0.75,0], [0.5,0.125]]}, 'face': {'patch': [4, 9]}}\n",
                      text, frame, frame * frame);
    }
    write_json(path, text);
}

void write_rig(const char *path, const char *find, const char *edit) {
    static const struct {
        float points[4][3], weights[4][4], inverse_binds[2][16], times[2], turns[2][4];
        float cubic_moves[6][3], blend[2], offset[3];
        uint8_t joints[4][4], uvs[4][2], moved_point[4];
    } buffer = {
        {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {1, 2, 0}},
        {{1}, {0.5f}, {3}, {2, 2}}, /* not normalised */
        {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
         {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}},
        {0, 2},
        {{0, 0, 0, 1}, {0, 0, -0.70710678f, -0.70710678f}}, /* 90 degrees about z, negated */
        {{9, 9, 9}, {0, 0, 0}, {0, 0, 4}, {0, 0, 0}, {8, 0, 0}, {9, 9, 9}},
        {0, 1},
        {0, 0, 6},
        {{0, 200}, {0}, {1}, {0, 1}},
        {{0, 0}, {255, 0}, {0, 255}, {255, 51}},
        {1}};
    const char *text =
        "{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [2, 1]}],\n"
        "'nodes': [{'name': 'knee', 'translation': [0, 1, 0]}, {'name': 'hip', 'children': [0]},\n"
        " {'name': 'leg', 'mesh': 0, 'skin': 0, 'translation': [50, 0, 0]}, {'mesh': 0}],\n"
        "'skins': [{'joints': [1, 0], 'inverseBindMatrices': 2}],\n"
        "'meshes': [{'primitives': [{'mode': 5, 'targets': [{'POSITION': 7}], 'attributes':\n"
        " {'POSITION': 0, 'WEIGHTS_0': 1, 'JOINTS_0': 8, 'TEXCOORD_0': 9}}]}],\n"
        "'animations': [\n"
        " {'name': 'bend', 'samplers': [{'input': 3, 'output': 4, 'interpolation': 'LINEAR'}],\n"
        "  'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'rotation'}}]},\n"
        " {'name': 'glide', 'samplers': [{'input': 3, 'output': 5, 'interpolation': "
        "'CUBICSPLINE'}],\n"
        "  'channels': [{'sampler': 0, 'target': {'node': 1, 'path': 'translation'}}]},\n"
        " {'name': 'swell', 'samplers': [{'input': 3, 'output': 6}],\n"
        "  'channels': [{'sampler': 0, 'target': {'node': 2, 'path': 'weights'}}]}],\n"
        "'buffers': [{'uri': 'rig%20data.bin', 'byteLength': 400}],\n"
        "'bufferViews': [{'buffer': 0, 'byteLength': 400}],\n"
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4},\n"
        " {'bufferView': 0, 'byteOffset': 48, 'componentType': 5126, 'type': 'VEC4', 'count': 4},\n"
        " {'bufferView': 0, 'byteOffset': 112, 'componentType': 5126, 'type': 'MAT4', 'count': "
        "2},\n"
        " {'bufferView': 0, 'byteOffset': 240, 'componentType': 5126, 'type': 'SCALAR', 'count': "
        "2},\n"
        " {'bufferView': 0, 'byteOffset': 248, 'componentType': 5126, 'type': 'VEC4', 'count': "
        "2},\n"
        " {'bufferView': 0, 'byteOffset': 280, 'componentType': 5126, 'type': 'VEC3', 'count': "
        "6},\n"
        " {'bufferView': 0, 'byteOffset': 352, 'componentType': 5126, 'type': 'SCALAR', 'count': "
        "2},\n"
        " {'componentType': 5126, 'type': 'VEC3', 'count': 4, 'sparse': {'count': 1,\n"
        "  'indices': {'bufferView': 0, 'byteOffset': 396, 'componentType': 5121},\n"
        "  'values': {'bufferView': 0, 'byteOffset': 360}}},\n"
        " {'bufferView': 0, 'byteOffset': 372, 'componentType': 5121, 'type': 'VEC4', 'count': "
        "4},\n"
        " {'bufferView': 0, 'byteOffset': 388, 'componentType': 5121, 'type': 'VEC2', 'count': 4,\n"
        "  'normalized': true}]}\n";
    if (find) {
        const char *at = strstr(text, find);
        ck_assert_msg(at, "the rig has no %s", find);
        text = format("%.*s%s%s", (int)(at - text), text, edit, at + strlen(find));
    }
    write_bytes("rig data.bin", &buffer, sizeof buffer);
    write_json(path, text);
}

void assert_same_array(const mane_value *a, const mane_value *b, const char *domain,
                       const char *name) {
    const mane_array *left = mane_value_get(a, domain, name);
    const mane_array *right = mane_value_get(b, domain, name);
    ck_assert_msg(left && right, "%s is missing", name);
    ck_assert_msg(left->count == right->count && left->components == right->components &&
                      left->scalar == right->scalar &&
                      memcmp(left->data, right->data, left->count * mane_element_size(left)) == 0,
                  "%s differs", name);
}
