/* `color`, and what `channel` makes of a glTF file's materials and joints. */
#include "groom.h"

#include <string.h>

static double linear(double srgb) {
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

static const vec3 *colors_of(const mane_value *hair, const char *domain) {
    return (const vec3 *)floats_of(hair, domain, "color");
}

#define DYED(params)                                                                               \
    "'ball': {'op': 'primitive'},"                                                                 \
    "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 2000}},"           \
    "'stems': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 5}},"         \
    "'hair': {'op': 'clumping', 'inputs': {'hair': 'stems'}, 'params': {'clump_radius': 3}},"      \
    "'dyed': {'op': 'color', 'inputs': {'hair': 'hair'}, 'params': {" params "}}"

START_TEST(ramps_blend_in_linear_light_and_layers_stack) {
    mane_graph *graph = load_nodes(
        "", DYED("'color': [0.5, 0.02, 1], 'tip_color': 0") ","
                                                            "'layer': {'op': 'color', 'inputs': "
                                                            "{'hair': 'dyed'}, 'params': {'color': "
                                                            "1, 'amount': {'value': 0.5, 'curve': "
                                                            "[[0.8, 0], [1, 1]]}}},"
                                                            "'halved': {'op': 'channel', 'inputs': "
                                                            "{'geometry': 'layer'}, 'params': "
                                                            "{'name': 'color', 'value': 0.5, "
                                                            "'operation': 'multiply'}}");
    const vec3 *colors = colors_of(evaluate(graph, "halved", 1), "point");
    assert_at(colors[0], linear(0.5) / 2, linear(0.02) / 2, 0.5, 1e-6);
    assert_at(colors[2], linear(0.5) / 4, linear(0.02) / 4, 0.25, 1e-4);
    assert_at(colors[4], 0.25, 0.25, 0.25, 1e-4);
}
END_TEST

START_TEST(one_colour_for_a_strand_can_be_shaded_along_it) {
    mane_graph *graph =
        load_nodes("", DYED("'color': [1, 0.5, 0]") ","
                                                    "'shaded': {'op': 'channel', 'inputs': "
                                                    "{'geometry': 'dyed'}, 'params': "
                                                    "{'name': 'color', 'source': 'along', 'low': "
                                                    "0.25, 'operation': 'multiply'}}");
    const vec3 *colors = colors_of(evaluate(graph, "shaded", 1), "point");
    assert_at(colors[5], 0.25, linear(0.5) / 4, 0, 1e-6);
    assert_at(colors[9], 1, linear(0.5), 0, 1e-6);
}
END_TEST

/* The forward formula of Chiang et al. gives the pigment's absorption back. */
START_TEST(melanin_has_the_published_absorption) {
    mane_graph *graph = load_nodes("", DYED("'source': 'melanin', 'melanin': 0.5, 'redness': 0"));
    vec3 color = colors_of(evaluate(graph, "dyed", 1), "curve")[0];
    double b = 0.3;
    double scale = 5.969 - 0.215 * b + 2.532 * b * b - 10.73 * pow(b, 3) + 5.574 * pow(b, 4) +
                   0.245 * pow(b, 5);
    assert_near(pow(logf(color.x) / scale, 2), 0.419 * log(2), 1e-3);
    assert_near(pow(logf(color.z) / scale, 2), 1.37 * log(2), 1e-3);
    assert_at(colors_of(result_with(graph, "dyed", "dyed.melanin=0"), "curve")[0], 1, 1, 1, 0);
}
END_TEST

START_TEST(variation_goes_by_clump_and_by_strand) {
    mane_graph *graph = load_nodes("", DYED("'clump_variation': 1"));
    const mane_value *hair = evaluate(graph, "dyed", 1);
    const int32_t *clumps = ints_of(hair, "curve", "clump_id");
    const vec3 *colors = colors_of(hair, "curve");
    for (size_t s = 0; s < 2000; s++) {
        assert_quietly(vec3_equal(colors[s], colors[0]) == (clumps[s] == clumps[0]), "strand %zu",
                       s);
    }
    colors =
        colors_of(result_with(graph, "dyed",
                              "dyed.clump_variation=0; dyed.variation=1; dyed.grey_share=0.25"),
                  "curve");
    int grey = 0;
    int darker = 0;
    for (size_t s = 0; s < 2000; s++) {
        grey += colors[s].z > 0.5f;
        darker += colors[s].x < linear(0.45);
    }
    assert_near(grey, 500, 60);
    assert_near(darker, 750, 70);
}
END_TEST

/* Pillow wrote this file, and reads its left half as (200, 100, 40) and its right as (30, 60, 128),
 * to within 1. */
static char *halves(size_t *size) {
    return read_bytes(asset_path("../../tests/operators/grooming/halves.jpg"), size);
}

/* Two triangles: "coat", with u = x and the picture, and one in plain "paint" from x = 2. A point
 * of either follows the joint "paw.L" by its y, and "hip" by the rest. */
static void write_character(const char *image) {
    struct {
        float P[6][3], uv[3][2], weights[3][4];
        uint8_t joints[3][4];
    } data = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {2, 0, 0}, {3, 0, 0}, {2, 1, 0}},
              {{0, 0}, {1, 0}, {0, 1}},
              {{1}, {1}, {0, 1}},
              {{0, 1}, {0, 1}, {0, 1}}};
    size_t size;
    const char *picture = halves(&size);
    char *buffer = test_alloc(sizeof data + size, 1);
    memcpy(buffer, &data, sizeof data);
    memcpy(buffer + sizeof data, picture, size);
    write_bytes("body.bin", buffer, sizeof data + size);
    write_bytes("coat.jpg", picture, size);
    const char *rest = "'TEXCOORD_0': 2, 'WEIGHTS_0': 3, 'JOINTS_0': 4";
    write_json(
        "body.gltf",
        format(
            "{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'body.bin'}],"
            "'bufferViews': [{'buffer': 0, 'byteLength': 156}, {'buffer': 0, 'byteOffset': 156, "
            "'byteLength': %1$zu}],"
            "'accessors': [{%2$s 5126, 'type': 'VEC3'}, {%2$s 5126, 'type': 'VEC3', 'byteOffset': "
            "36},"
            "{%2$s 5126, 'type': 'VEC2', 'byteOffset': 72}, {%2$s 5126, 'type': 'VEC4', "
            "'byteOffset': 96},"
            "{%2$s 5121, 'type': 'VEC4', 'byteOffset': 144}],"
            "'images': [{%3$s}], 'textures': [{'source': 0}], 'materials': ["
            "{'name': 'coat', 'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}, "
            "'baseColorFactor': [1, 0.5, 1, 1]}},"
            "{'name': 'paint', 'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 0.3, 1]}}],"
            "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, %4$s}, 'material': 0}, "
            "{'attributes': {'POSITION': 1, %4$s}, 'material': 1}]}],"
            "'skins': [{'joints': [1, 2]}], 'nodes': [{'mesh': 0, 'skin': 0}, {'name': 'hip'}, "
            "{'name': 'paw.L'}]}",
            size, "'bufferView': 0, 'count': 3, 'componentType':", image, rest));
}

static mane_graph *furry_character(const char *mask) {
    return load_nodes(
        "'units': 'm'",
        "'body': {'op': 'read_mesh', 'params': {'path': 'body.gltf', 'joints': true, 'materials': "
        "true}},"
        "'skin': {'op': 'channel', 'inputs': {'geometry': 'body'}, 'params': {'name': 'mask', %s}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 300}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'dyed': {'op': 'color', 'inputs': {'hair': 'hair'}, 'params': {'source': 'texture'}}",
        mask);
}

START_TEST(each_root_takes_its_own_material_and_texel) {
    write_character(_i ? "'uri': 'coat.jpg'" : "'bufferView': 1");
    mane_graph *graph = furry_character("'source': 'joints', 'names': 'paw*, paw.L'");
    const mane_value *hair = evaluate(graph, "dyed", 1);
    const vec3 *own = colors_of(hair, "curve");
    const vec3 *as_stored = colors_of(
        result_with(graph, "dyed", "dyed.path='coat.jpg'; dyed.color_space='linear'"), "curve");
    for (size_t s = 0; s < 300; s++) {
        vec3 root = *strand_of(hair, s);
        assert_near(floats_of(hair, "curve", "mask")[s], root.y, 1e-5);
        if (root.x >= 2) {
            assert_at(own[s], 0.1, 0.2, 0.3, 1e-6);
        } else if (root.x < 0.48) {
            assert_at(own[s], linear(200.0 / 255), linear(100.0 / 255) / 2, linear(40.0 / 255),
                      0.01);
            assert_at(as_stored[s], 200.0 / 255, 100.0 / 255, 40.0 / 255, 0.01);
        } else if (root.x > 0.52) {
            assert_at(own[s], linear(30.0 / 255), linear(60.0 / 255) / 2, linear(128.0 / 255),
                      0.01);
        }
    }
    ck_assert_ptr_null(mane_value_get(hair, "curve", "joint:hip"));
}
END_TEST

START_TEST(materials_are_picked_by_name_and_mistakes_are_named) {
    write_character("'uri': 'coat.jpg'");
    mane_graph *graph = furry_character("'source': 'materials', 'names': 'paint'");
    const float *mask = floats_of(evaluate(graph, "skin", 1), "face", "mask");
    ck_assert(mask[0] == 0 && mask[1] == 1);
    size_t size;
    const char *picture = halves(&size);
    write_bytes("short.jpg", picture, size - 8);
    set_param(graph, "dyed.path='short.jpg'");
    assert_contains(evaluate_error(graph, "dyed", 1), "not a readable JPEG");
    set_param(graph, "skin.names='paint, hide'");
    assert_contains(evaluate_error(graph, "skin", 1),
                    "\"hide\" matches none of the materials: coat, paint");
    set_param(graph, "body.materials=false");
    assert_contains(evaluate_error(graph, "skin", 1), "turn on `materials`");
    assert_contains(evaluate_error(load_nodes("", DYED("'source': 'texture'")), "dyed", 1),
                    "read with `materials`");
}
END_TEST

START_TEST(the_fox_has_an_orange_coat_and_dark_paws) {
    const char *path = data_path("gltf/Fox.glb");
    if (!path) {
        return;
    }
    write_character("");
    mane_graph *graph = furry_character("'source': 'joints', 'names': '*Hand*, *Foot02*'");
    set_param(graph, "body.path='%s'", path);
    const mane_value *hair = result_with(graph, "dyed", "roots.count=3000");
    const float *paw = floats_of(hair, "curve", "mask");
    const vec3 *colors = colors_of(hair, "curve");
    int paws = 0;
    int orange = 0;
    for (size_t s = 0; s < 3000; s++) {
        assert_quietly(paw[s] < 0.9f || colors[s].x < 0.2f, "strand %zu", s);
        paws += paw[s] >= 0.9f;
        orange += colors[s].x > 0.4f && colors[s].z < 0.1f;
    }
    ck_assert(paws > 20 && orange > 1500);
}
END_TEST

/* On a ball, the distance from a pole or from a cap is the radius times the angle. */
START_TEST(distance_runs_along_the_surface) {
    mane_graph *graph = load_nodes(
        "",
        "'ball': {'op': 'primitive', 'params': {'segments': 64, 'size': 20}},"
        "'cap': {'op': 'channel', 'inputs': {'geometry': 'ball'}, 'params': {'name': 'cap', "
        "'source': 'gradient', 'start': [0, -0.02, 0], 'end': [0, -0.01, 0]}},"
        "'result': {'op': 'channel', 'inputs': {'geometry': 'cap'}, 'params': {'name': 'far', "
        "'source': 'surface_distance', 'center': [6, 8, 0], 'radius': 40, 'from_channel': '%s'}}",
        _i ? "cap" : "");
    const mane_value *ball = evaluate(graph, "result", 1);
    const float *far = floats_of(ball, "point", "far");
    const vec3 *P = points_of(ball);
    for (size_t i = 0, count = point_count_of(ball); i < count; i++) {
        float angle = _i ? asinf(clamp_float(-P[i].y / 10, 0, 1))
                         : acosf(clamp_float(0.06f * P[i].x + 0.08f * P[i].y, -1, 1));
        assert_quietly(fabsf(40 * far[i] - 10 * angle) < 0.05f + 0.3f * angle, "%g for %g",
                       40 * far[i], 10 * angle);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ramps_blend_in_linear_light_and_layers_stack);
    tcase_add_test(tests, one_colour_for_a_strand_can_be_shaded_along_it);
    tcase_add_test(tests, melanin_has_the_published_absorption);
    tcase_add_test(tests, variation_goes_by_clump_and_by_strand);
    tcase_add_loop_test(tests, each_root_takes_its_own_material_and_texel, 0, 2);
    tcase_add_test(tests, materials_are_picked_by_name_and_mistakes_are_named);
    tcase_add_test(tests, the_fox_has_an_orange_coat_and_dark_paws);
    tcase_add_loop_test(tests, distance_runs_along_the_surface, 0, 2);
}
