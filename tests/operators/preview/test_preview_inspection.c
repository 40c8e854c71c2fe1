/* Attributes as colours, bonds and contacts, and input that is dirty or wrong. */
#include "pictures.h"

#include <png.h>
#include <stdlib.h>

enum { RED, GREEN, BLUE };

/* Three upright strands, at these columns. */
enum { LEFT = MIDDLE - 40, RIGHT = MIDDLE + 40 };
#define THREE_STRANDS                                                                              \
    "'offsets': [0, 2, 4, 6], 'point': {'P': [[-40, 50, 0], [-40, -50, 0], [0, 50, 0], "           \
    "[0, -50, 0], [40, 50, 0], [40, -50, 0]]"

static picture draw_attribute(const char *values, const char *params) {
    return draw_curves(
        format(THREE_STRANDS "}, 'curve': {'shown': %s}", values),
        format(SQUARE_ON ", 'min_width': 6, 'shine': 0, 'shadows': false, 'color_by': 'shown'%s",
               params));
}

static int strongest(picture seen, int x, int y) {
    const uint8_t *pixel = pixel_at(seen, x, y);
    return pixel[RED] >= pixel[GREEN] && pixel[RED] >= pixel[BLUE] ? RED
           : pixel[GREEN] >= pixel[BLUE]                           ? GREEN
                                                                   : BLUE;
}

static void assert_colors(picture seen, int left, int middle, int right) {
    ck_assert_int_eq(strongest(seen, LEFT, MIDDLE), left);
    ck_assert_int_eq(strongest(seen, MIDDLE, MIDDLE), middle);
    ck_assert_int_eq(strongest(seen, RIGHT, MIDDLE), right);
}

static int color_distance(picture seen, int x1, int x2) {
    int sum = 0;
    for (int channel = RED; channel <= BLUE; channel++) {
        sum += abs(pixel_at(seen, x1, MIDDLE)[channel] - pixel_at(seen, x2, MIDDLE)[channel]);
    }
    return sum;
}

START_TEST(equal_ids_match_and_neighbouring_ids_differ) {
    picture seen = draw_attribute("[7, 8, 7]", "");
    ck_assert_int_lt(color_distance(seen, LEFT, RIGHT), 15);
    ck_assert_int_gt(color_distance(seen, LEFT, MIDDLE), 100);
}
END_TEST

START_TEST(numbers_run_from_blue_to_red) {
    assert_colors(draw_attribute("[-1.5, 0.5, 2.5]", ""), BLUE, GREEN, RED);
    assert_colors(draw_attribute("[-1.5, 0.5, 2.5]", ", 'color_max': 6.5"), BLUE, BLUE, GREEN);
    assert_colors(draw_attribute("[-1.5, 0.5, 2.5]", ", 'color_min': -5.5"), GREEN, RED, RED);
    assert_colors(draw_attribute("[9, 5, 1]", ", 'color_mode': 'ramp'"), RED, GREEN, BLUE);
    assert_colors(draw_attribute("[0.5, 0.5, 0.5]", ""), BLUE, BLUE, BLUE);
}
END_TEST

START_TEST(vectors_show_their_length_or_direction) {
    const char *vectors = "[[0.5, 0, 0], [0, 0, 1], [0, 1.5, 0]]";
    assert_colors(draw_attribute(vectors, ""), BLUE, GREEN, RED);
    assert_colors(draw_attribute(vectors, ", 'color_mode': 'direction'"), RED, BLUE, GREEN);
    assert_colors(draw_attribute(vectors, ", 'color_mode': 'rgb'"), RED, BLUE, GREEN);
}
END_TEST

START_TEST(a_point_attribute_varies_along_the_strand) {
    picture seen = draw_curves(THREE_STRANDS ", 'strain': [0, 0.5, 0, 0.5, 0, 0.5]}",
                               SQUARE_ON ", 'min_width': 6, 'color_by': 'strain'");
    ck_assert_int_eq(strongest(seen, MIDDLE, MIDDLE - 48), BLUE);
    ck_assert_int_eq(strongest(seen, MIDDLE, MIDDLE + 48), RED);
}
END_TEST

START_TEST(meshes_show_point_and_face_attributes) {
    const char *mesh = mesh_node(
        "mesh", "'offsets': [0, 4, 8], 'vertices': [0, 1, 4, 3, 1, 2, 5, 4], 'point': {'P': "
                "[[-60, -9, 0], [0, -9, 0], [60, -9, 0], [-60, 9, 0], [0, 9, 0], [60, 9, 0]],"
                "'heat': [0, 0.5, 1, 0, 0.5, 1]}, 'face': {'wear': [0.5, 0.25]}");
    mane_graph *graph = preview_graph("", mesh, "'mesh'", SQUARE_ON ", 'color_by': 'heat'");
    assert_colors(draw(graph), BLUE, GREEN, RED);
    set_param(graph, "look.color_by=wear");
    picture faces = draw(graph);
    ck_assert(strongest(faces, MIDDLE - 3, MIDDLE) == RED &&
              strongest(faces, MIDDLE + 3, MIDDLE) == BLUE);
}
END_TEST

START_TEST(the_legend_gives_the_range) {
    mane_graph *graph =
        preview_graph("", curves_node("hair", THREE_STRANDS "}, 'curve': {'shown': [0, 0.5, 1]}"),
                      "'hair'", "'width': 240, 'height': 180, 'color_by': 'shown', 'zoom': 0.3");
    picture with = draw(graph);
    ck_assert(strongest(with, 12, 167) == BLUE && strongest(with, 138, 167) == RED);
    set_param(graph, "look.color_max=1.0078125");
    picture relabelled = draw(graph);
    ck_assert_double_gt(mean_light(relabelled, 124, 156, 4, GREEN),
                        2 * mean_light(with, 124, 156, 4, GREEN));
    set_param(graph, "look.legend=false");
    ck_assert_int_eq(strongest(draw(graph), 138, 167), BLUE);
}
END_TEST

START_TEST(bonds_show_their_load_through_hair) {
    const char *bonds =
        curves_node("bonds", "'offsets': [0, 2, 4], 'point': {'P': [[-10, 0, 0], [-10, 0, 0], "
                             "[5, 0, 0], [15, 0, 0]]}, 'curve': {'load': [0.5, 3.5]}");
    const char *nodes = format("%s, %s", bonds, curves_node("hair", curtain(100, 2, 10)));
    picture seen =
        draw(preview_graph("", nodes, "'hair', 'bonds'", SQUARE_ON ", 'hair_color': [0, 0.5, 0]"));
    ck_assert_int_eq(strongest(seen, MIDDLE - 10, MIDDLE), BLUE);
    ck_assert_int_eq(strongest(seen, MIDDLE, MIDDLE), GREEN);
    ck_assert_int_eq(strongest(seen, MIDDLE + 10, MIDDLE), RED);
}
END_TEST

START_TEST(mistakes_are_named) {
    mane_graph *graph =
        preview_graph("", furry_ball(5), "'hair'", SQUARE_ON ", 'color_by': 'clump'");
    const char *error = run_error(graph);
    assert_contains(error, "color_by");
    assert_contains(error, "width");
    set_param(graph, "look.color_by=id");
    set_param(graph, "look.path=look.jpg");
    assert_contains(run_error(graph), "end \"look.jpg\" in .png");
    write_text("taken", "");
    set_param(graph, "look.path=taken/look.png");
    assert_contains(run_error(graph), "taken/look.png");
}
END_TEST

static const char *const dirty_curves[] = {
    "'offsets': [0], 'point': {'P': []}",
    "'offsets': [0, 1], 'point': {'P': [[1, 2, 3]]}",
    "'offsets': [0, 0, 1, 1, 4, 4], 'point': {'P': [[0, 0, 0], [1, 1, 1], [1, 1, 1], [1, 1, 1]]}",
    "'offsets': [0, 3], 'point': {'P': [[0, 0, 0], [0, 0, 0], [0, 1, 0]], 'width': [0, 1e30, 0]}",
    "'offsets': [0, 3], 'point': {'P': [[0, 0, 0], [3e38, -3e38, 3e38], [-3e38, 3e38, 0]]}",
    "'offsets': [0, 3], 'point': {'P': [[0, 0, 0], [1e-30, 0, 0], [0, 1e-38, 1e-25]]}",
    "'offsets': [0, 3], 'point': {'P': [[0, 0, -9000], [0, 0, 0], [0, 0, 9000]]}",
    "'offsets': [0, 2], 'point': {'P': [[-1e9, 3, 0], [1e9, 0, 1]]}",
};

static const char *const dirty_meshes[] = {
    "'offsets': [0], 'vertices': [], 'point': {'P': []}",
    "'offsets': [0], 'vertices': [], 'point': {'P': [[1, 2, 3]]}",
    "'offsets': [0, 3, 6], 'vertices': [0, 0, 0, 0, 1, 2], 'point': {'P': [[0, 0, 0], [1, 0, 0], "
    "[2, 0, 0]]}",
    "'offsets': [0, 3, 6], 'vertices': [0, 1, 2, 2, 1, 0], 'point': {'P': [[0, 0, 0], [1, 0, 0], "
    "[0, 1, 0]]}",
    "'offsets': [0, 3], 'vertices': [0, 1, 2], 'point': {'P': [[3e38, 0, 0], [-3e38, 3e38, 0], [0, "
    "0, -3e38]]}",
};

/* With a fixed or an automatic camera, degenerate strands draw and leave distant pixels alone. */
static void assert_harmless(const char *dirt) {
    const char *nodes = format("%s, %s", dirt, furry_ball(20));
    ck_assert_int_eq(draw(preview_graph("", nodes, "'dirt'", "'width': 40, 'height': 30")).width,
                     40);
    picture beside = draw(preview_graph("", nodes, "'dirt', 'skin', 'hair'", SQUARE_ON));
    ck_assert_int_eq(pixel_at(beside, MIDDLE - 2, MIDDLE + 2)[3], 255);
}

START_TEST(dirty_curves_are_drawn) {
    assert_harmless(curves_node("dirt", dirty_curves[_i]));
}
END_TEST

START_TEST(dirty_meshes_are_drawn) {
    assert_harmless(mesh_node("dirt", dirty_meshes[_i]));
}
END_TEST

START_TEST(odd_cameras_are_drawn) {
    static const char *const cameras[] = {
        "'width': 1, 'height': 1", "'width': 300, 'height': 1, 'quality': 'high'",
        "'width': 40, 'height': 40, 'camera_position': [0, 30, 0], 'camera_target': [0, 0, 0]",
        "'width': 40, 'height': 40, 'camera_position': [0, 6, 0], 'field_of_view': 150",
        "'width': 40, 'height': 40, 'zoom': 1000, 'field_of_view': 1, 'elevation': -90"};
    const char *params = format("%s, 'backdrop': 'transparent'", cameras[_i]);
    picture seen = draw(preview_graph("", furry_ball(500), "'hair', 'skin', 'roots'", params));
    ck_assert_int_gt(pixel_at(seen, seen.width / 2, seen.height / 2)[3], 0);
}
END_TEST

START_TEST(the_picture_does_not_depend_on_the_thread_count) {
    static const uint32_t thread_counts[] = {1, 2, 7};
    picture seen[3];
    for (int i = 0; i < 3; i++) {
        use_engine(thread_counts[i], 0, NULL);
        seen[i] = draw(
            preview_graph("", furry_ball(9000), "'hair', 'skin'", "'width': 160, 'height': 120"));
        ck_assert_uint_eq(differing_pixels(seen[0], seen[i]), 0);
    }
}
END_TEST

START_TEST(the_picture_does_not_depend_on_the_instruction_set) {
    static const char *const levels[] = {"baseline", "avx2", "avx512"};
    static const char *const looks[] = {"'quality': 'high', 'width_scale': 10",
                                        "'quality': 'draft', 'min_width': 3, 'zoom': 3"};
    const char *params = format("'width': 131, 'height': 97, %s", looks[_i]);
    picture seen[3];
    for (int i = 0; i < 3; i++) {
        use_engine(0, 0, levels[i]);
        seen[i] = draw(preview_graph("", furry_ball(2503), "'hair', 'skin', 'roots'", params));
        ck_assert_uint_eq(differing_pixels(seen[0], seen[i]), 0);
    }
}
END_TEST

START_TEST(hair_shows_its_own_color_when_asked) {
    const char *hair = THREE_STRANDS "}, 'curve': {'color': [[0, 0, 1], [0, 1, 0], [1, 0, 0]]}";
    assert_colors(draw_curves(hair, SQUARE_ON ", 'min_width': 6, 'shine': 0, 'own_color': true"),
                  BLUE, GREEN, RED);
    assert_colors(draw_curves(hair, SQUARE_ON ", 'min_width': 6, 'shine': 0"), RED, RED, RED);
}
END_TEST

/* The left half of the picture is orange, and the right half blue. */
START_TEST(a_mesh_shows_its_own_texture) {
    const float corners[][5] = {{-0.6f, -0.3f, 0, 0, 0},
                                {0.6f, -0.3f, 0, 1, 0},
                                {-0.6f, 0.3f, 0, 0, 1},
                                {0.6f, 0.3f, 0, 1, 1}};
    size_t size;
    const char *halves = read_bytes(asset_path("../../tests/operators/grooming/halves.jpg"), &size);
    write_bytes("halves.jpg", halves, size);
    write_bytes("card.bin", corners, sizeof corners);
    write_json(
        "card.gltf",
        "{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'card.bin'}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 80, 'byteStride': 20}], 'accessors': ["
        "{'bufferView': 0, 'count': 4, 'componentType': 5126, 'type': 'VEC3'},"
        "{'bufferView': 0, 'count': 4, 'componentType': 5126, 'type': 'VEC2', 'byteOffset': 12}],"
        "'images': [{'uri': 'halves.jpg'}], 'textures': [{'source': 0}],"
        "'materials': [{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}],"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1},"
        "'mode': 5, 'material': 0}]}], 'nodes': [{'mesh': 0}]}");
    picture seen = draw(preview_graph(
        "", "'card': {'op': 'read_mesh', 'params': {'path': 'card.gltf', 'materials': true}}",
        "'card'", SQUARE_ON ", 'own_color': true"));
    ck_assert_int_eq(strongest(seen, MIDDLE - 8, MIDDLE), RED);
    ck_assert_int_eq(strongest(seen, MIDDLE + 8, MIDDLE), BLUE);
}
END_TEST

/* Stripes one texel wide, far finer than a pixel, must look like their mean in linear light. */
START_TEST(a_distant_texture_is_its_mean_colour) {
    enum { SIDE = 256 };
    static uint8_t stripes[SIDE * SIDE];
    for (size_t i = 0; i < sizeof stripes; i++) {
        stripes[i] = i % 2 ? 255 : 0;
    }
    png_image file = {.version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE};
    ck_assert(png_image_write_to_file(&file, "stripes.png", 0, stripes, 0, NULL));
    write_json("card.obj", "mtllib card.mtl\nv -20 -20 0\nv 20 -20 0\nv 20 20 0\nv -20 20 0\n"
                           "vt 0 0\nvt 7.3 0\nvt 7.3 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n");
    picture seen[2];
    for (int i = 0; i < 2; i++) {
        write_json("card.mtl", i ? "newmtl a\nKd 0.5\n" : "newmtl a\nmap_Kd stripes.png\n");
        seen[i] = draw(preview_graph(
            "", "'card': {'op': 'read_mesh', 'params': {'path': 'card.obj', 'materials': true}}",
            "'card'", SQUARE_ON ", 'own_color': true"));
    }
    for (int x = MIDDLE - 8; x < MIDDLE + 8; x++) {
        ck_assert_int_gt(pixel_at(seen[0], x, MIDDLE)[1], 50);
        assert_near(pixel_at(seen[0], x, MIDDLE)[1], pixel_at(seen[1], x, MIDDLE)[1], 2);
    }
}
END_TEST

/* Cards of two strands of 10 by 40 pixels, with a gap between them. */
static picture draw_card(const char *params, const char *own_color) {
    const char *nodes = format(
        "%s, 'cards': {'op': 'cards', 'inputs': {'hair': 'hair'}, 'params': {"
        "'columns': 1, 'width_scale': 1, 'atlas_size': 256, %s}}",
        curves_node("hair", "'offsets': [0, 2, 4], 'point': {'P': [[-20, -20, 0],"
                            "[-20, 20, 0], [20, -20, 0], [20, 20, 0]], 'width': [10, 10, 10, 10]}"),
        params);
    return draw(
        preview_graph("", nodes, "'cards'", format(SQUARE_ON ", 'own_color': %s", own_color)));
}

/* A strand covers 1 - 1/e of each texel under it. Coarser levels would add to that. */
START_TEST(cards_show_only_where_their_hair_is) {
    ck_assert_int_eq(pixel_at(draw_card("'count': 1", "false"), MIDDLE, MIDDLE)[3], 255);
    picture cut = draw_card("'count': 1", "true");
    ck_assert_int_eq(pixel_at(cut, MIDDLE, MIDDLE)[3], 0);
    ck_assert_int_eq(pixel_at(cut, MIDDLE + 20, MIDDLE)[3], 255);
    assert_near(find_silhouette(cut).area, 800, 40);
    assert_near(find_silhouette(draw_card("'count': 1, 'alpha_cutoff': 0.7", "true")).area, 0, 0);
    assert_near(
        find_silhouette(draw_card("'count': 1, 'alpha_cutoff': 0, 'levels': 3", "true")).area,
        800 * (1 - exp(-1)), 30);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, cards_show_only_where_their_hair_is);
    tcase_add_test(tests, a_mesh_shows_its_own_texture);
    tcase_add_test(tests, a_distant_texture_is_its_mean_colour);
    tcase_add_test(tests, hair_shows_its_own_color_when_asked);
    tcase_add_test(tests, equal_ids_match_and_neighbouring_ids_differ);
    tcase_add_test(tests, numbers_run_from_blue_to_red);
    tcase_add_test(tests, vectors_show_their_length_or_direction);
    tcase_add_test(tests, a_point_attribute_varies_along_the_strand);
    tcase_add_test(tests, meshes_show_point_and_face_attributes);
    tcase_add_test(tests, the_legend_gives_the_range);
    tcase_add_test(tests, bonds_show_their_load_through_hair);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_loop_test(tests, dirty_curves_are_drawn, 0, (int)MANE_COUNT(dirty_curves));
    tcase_add_loop_test(tests, dirty_meshes_are_drawn, 0, (int)MANE_COUNT(dirty_meshes));
    tcase_add_loop_test(tests, odd_cameras_are_drawn, 0, 5);
    tcase_add_test(tests, the_picture_does_not_depend_on_the_thread_count);
    tcase_add_loop_test(tests, the_picture_does_not_depend_on_the_instruction_set, 0, 2);
}
