#include "shapes.h"

#include <png.h>

/* The 3 x 3 points of "plane" run along x, from z = 5 to z = -5. */
#define SOURCES                                                                                    \
    "'plane': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 2}},"                   \
    "'ball': {'op': 'primitive', 'params': {'size': 40, 'segments': 64}},"                         \
    "'turning': {'op': 'transform', 'inputs': {'geometry': 'ball'},"                               \
    "  'params': {" RIGID_BY_FRAME_5 "}},"                                                         \
    "'turned': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {" RIGID "}},"        \
    "'roots': {'op': 'scatter', 'inputs': {'mesh': 'plane'}, 'params': {'count': 1000}},"          \
    "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 5}},"          \
    "'file': {'op': 'read_mesh', 'params': {'path': 'mesh.json'}},"

static const char *channel_on(const char *input, const char *params) {
    return format(SOURCES "'painted': {'op': 'channel', 'inputs': {'geometry': '%s'},"
                          "  'params': {'name': 'map', %s}}",
                  input, params);
}

static mane_graph *load_channel(const char *input, const char *params) {
    return load_nodes("'frames': [1, 5]", "%s", channel_on(input, params));
}

static const float *paint(const char *input, const char *domain, const char *params) {
    return floats_of(evaluate(load_channel(input, params), "painted", 1), domain, "map");
}

static const char *paint_error(const char *input, const char *params) {
    return evaluate_error(load_channel(input, params), "painted", 1);
}

static void write_png(const char *path, png_uint_32 format_bits, png_uint_32 width,
                      png_uint_32 height, const void *pixels) {
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = format_bits};
    ck_assert(png_image_write_to_file(&image, path, 0, pixels, 0, NULL));
}

START_TEST(a_constant_can_be_keyed_and_goes_on_any_domain) {
    mane_graph *graph = load_channel("hair", "'value': {'keys': [[1, 1], [5, 0]]}");
    assert_near(floats_of(evaluate(graph, "painted", 4), "curve", "map")[999], 0.25, 0);
    assert_near(paint("hair", "point", "'domain': 'point'")[4999], 1, 0);
    assert_near(paint("roots", "point", "'value': 3")[999], 3, 0);
    assert_near(paint("plane", "face", "'domain': 'face'")[3], 1, 0);
    assert_near(paint("plane", "corner", "'domain': 'corner'")[15], 1, 0);
    assert_contains(paint_error("roots", "'domain': 'face'"), "has no domain \"face\"");
    set_param(graph, "painted.name=P");
    assert_contains(evaluate_error(graph, "painted", 1), "cannot be an attribute's name");
}
END_TEST

START_TEST(random_values_are_uniform_and_go_by_seed_and_id) {
    const char *params = "'source': 'random', 'low': 2, 'high': 6";
    const mane_value *full = evaluate(load_channel("hair", params), "painted", 1);
    const mane_value *few =
        evaluate(load_nodes("'density': 0.1", "%s", channel_on("roots", params)), "painted", 1);
    const float *values = floats_of(full, "curve", "map");
    int bins[4] = {0};
    for (size_t s = 0; s < 1000; s++) {
        bins[(int)values[s] - 2]++;
    }
    for (int bin = 0; bin < 4; bin++) {
        assert_near(bins[bin], 250, 50);
    }
    const int32_t *in_full = index_by_id(full, "curve", 1000);
    for (size_t i = 0; i < 100; i++) {
        assert_near(floats_of(few, "point", "map")[i],
                    values[in_full[ints_of(few, "point", "id")[i]]], 0);
    }
    ck_assert_float_ne(paint("hair", "curve", format("%s, 'seed': 1", params))[0], values[0]);
    const float *per_point = paint("hair", "point", "'source': 'random', 'domain': 'point'");
    ck_assert_float_ne(per_point[0], per_point[1]);
}
END_TEST

/* The mean second difference between neighbours on the ball. */
static double roughness(const char *params) {
    const float *values = paint("ball", "point", format("'source': 'noise', %s", params));
    double sum = 0;
    double mean = 0;
    for (size_t i = 2; i < 1986; i++) {
        assert_near(values[i], 0.5, 0.5);
        sum += fabsf(values[i] - 2 * values[i - 1] + values[i - 2]) / 1985;
        mean += values[i] / 1985;
    }
    assert_near(mean, 0.5, 0.1);
    return sum;
}

START_TEST(noise_has_a_size_and_octaves) {
    double coarse = roughness("'noise_scale': 16");
    assert_near(roughness("'noise_scale': 8") / coarse, 4, 1);
    ck_assert_double_gt(roughness("'noise_scale': 16, 'octaves': 4"), 2 * coarse);
    ck_assert_double_ne(roughness("'noise_scale': 16, 'seed': 4"), coarse);
}
END_TEST

START_TEST(noise_sticks_to_the_mesh_wherever_it_is_placed) {
    const float *rest = paint("ball", "point", "'source': 'noise'");
    const float *placed = paint("turned", "point", "'source': 'noise'");
    for (size_t i = 0; i < 1986; i++) {
        assert_near(placed[i], rest[i], 1e-4);
    }
    mane_graph *graph = load_channel("turning", "'source': 'noise'");
    ck_assert_ptr_eq(floats_of(evaluate(graph, "painted", 5), "point", "map"),
                     floats_of(evaluate(graph, "painted", 2), "point", "map"));
    assert_deterministic("'frames': [1, 5]",
                         channel_on("hair", "'source': 'noise', 'domain': 'point'"), "painted", 3);
}
END_TEST

START_TEST(a_gradient_runs_between_its_ends_or_up_the_geometry) {
    const char *ends = "'source': 'gradient', 'start': [-2, 0, 0], 'end': [6, 0, 0]";
    ck_assert_mem_eq(paint("plane", "point", ends), ((float[]){0, 0.25f, 0.875f}), 12);
    assert_near(paint("plane", "face", format("%s, 'domain': 'face'", ends))[1], 0.5625, 1e-6);
    assert_near(paint("plane", "corner", format("%s, 'domain': 'corner'", ends))[5], 0.875, 1e-6);
    assert_near(paint("plane", "point", format("%s, 'remap': [[0, 1], [0.5, 0]]", ends))[1], 0.5,
                1e-6);
    assert_near(paint("hair", "point", "'source': 'gradient', 'domain': 'point'")[3], 0.75, 1e-6);
    assert_contains(paint_error("plane", "'source': 'gradient', 'end': [1, 0, 0]"),
                    "both start and end");
}
END_TEST

START_TEST(along_runs_from_root_to_tip) {
    const float *values = paint("hair", "point", "'source': 'along'");
    for (size_t p = 0; p < 10; p++) {
        assert_near(values[p], (double)(p % 5) / 4, 1e-6);
    }
    assert_contains(paint_error("plane", "'source': 'along'"), "needs curves");
}
END_TEST

START_TEST(distance_is_from_a_point_or_a_surface) {
    const float *values =
        paint("plane", "point", "'source': 'distance', 'center': [-5, 0, 5], 'radius': 8");
    ck_assert_mem_eq(values, ((float[]){0, 0.625f, 1}), 12);
    mane_graph *graph =
        load_nodes("", SOURCES
                   "'painted': {'op': 'channel', 'inputs': {'geometry': 'ball', 'target': 'plane'},"
                   "  'params': {'name': 'map', 'source': 'distance', 'radius': 17}}");
    const mane_value *ball = evaluate(graph, "painted", 1);
    const mane_value *plane = evaluate(graph, "plane", 1);
    for (size_t i = 0; i < 1986; i += 7) {
        assert_near(floats_of(ball, "point", "map")[i],
                    fmin(distance_to_mesh(plane, points_of(ball)[i]) / 17, 1), 1e-5);
    }
}
END_TEST

START_TEST(channels_combine_and_round) {
    mane_graph *graph = load_nodes("",
                                   "%s, 'again': {'op': 'channel', 'inputs': {'geometry': "
                                   "'painted'}, 'params': {'name': 'map', 'value': 0.5}}",
                                   channel_on("hair", "'source': 'along', 'high': 4"));
    const char *operations[] = {"multiply", "add", "minimum", "maximum"};
    const float expected[] = {1.5f, 3.5f, 0.5f, 3};
    ck_assert_ptr_null(mane_value_get(evaluate(graph, "again", 1), "point", "map"));
    for (int i = 0; i < 4; i++) {
        set_param(graph, "again.operation=%s", operations[i]);
        assert_near(floats_of(evaluate(graph, "again", 1), "point", "map")[3], expected[i], 1e-5);
    }
    set_param(graph, "again.integer=true");
    ck_assert_mem_eq(ints_of(evaluate(graph, "again", 1), "point", "map"),
                     ((int32_t[]){1, 1, 2, 3}), 16);
    set_param(graph, "again.name=absent");
    assert_contains(evaluate_error(graph, "again", 1), "no attribute \"absent\"");
    set_param(graph, "painted.name=part");
    set_param(graph, "painted.source=constant");
    ck_assert_int_eq(ints_of(evaluate(graph, "painted", 1), "curve", "part")[0], 1);
}
END_TEST

START_TEST(a_texture_is_read_upright_bilinear_and_without_gamma) {
    const uint8_t rgba[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 51, 255, 102, 102, 102, 51};
    write_png("map.png", PNG_FORMAT_RGBA, 2, 2, rgba);
    const char *texture = "'source': 'texture', 'path': 'map.png', 'component': '%s'";
    const vec3 *color = (const vec3 *)paint("plane", "point", format(texture, "color"));
    assert_at(color[0], 0, 0, 0.2f);
    assert_at(color[6], 1, 0, 0);
    assert_at(color[4], 0.35f, 0.35f, 0.15f);
    assert_near(paint("plane", "point", format(texture, "luminance"))[8], 0.7152, 1e-6);
    assert_near(paint("plane", "point", format(texture, "green"))[2], 0.4, 1e-6);
    assert_near(paint("plane", "point", format(texture, "blue"))[0], 0.2, 1e-6);
    assert_near(paint("plane", "point", format(texture, "alpha"))[2], 0.2, 1e-6);
    const mane_value *hair = evaluate(load_channel("hair", format(texture, "red")), "painted", 1);
    const float *per_point =
        paint("hair", "point", format("%s, 'domain': 'point'", format(texture, "red")));
    for (size_t s = 0; s < 1000; s += 9) {
        vec3 root = points_of(hair)[5 * s];
        float right = clamp_float(0.5f + root.x / 5, 0, 1);
        float top = clamp_float(0.5f - root.z / 5, 0, 1);
        float red = floats_of(hair, "curve", "map")[s];
        assert_near(red, top * (1 - right) + 0.4 * right * (1 - top), 1e-5);
        assert_near(per_point[5 * s + 4], red, 0);
    }
}
END_TEST

START_TEST(sixteen_bits_are_kept) {
    write_png("map.png", PNG_FORMAT_LINEAR_Y, 1, 1, (uint16_t[]){12345});
    assert_near(paint("plane", "point", "'source': 'texture', 'path': 'map.png'")[4],
                12345.0 / 65535, 1e-7);
}
END_TEST

START_TEST(udim_tiles_are_found_and_watched) {
    write_json(
        "mesh.json",
        "{'type': 'mesh', 'offsets': [0, 3, 6, 9], 'vertices': [0,1,2, 3,4,5, 6,7,8], 'point':"
        " {'P': [[0,0,0],[1,0,0],[0,1,0], [0,0,1],[1,0,1],[0,1,1], [0,0,2],[1,0,2],[0,1,2]]},"
        " 'corner': {'uv': [[0,0],[1,0],[0,1], [2,1],[3,1],[2,2], [1,0],[2,0],[1,1]]}}");
    const char *params = "'source': 'texture', 'path': 'map.<UDIM>.png'";
    assert_contains(paint_error("file", params), "no tile of");
    write_png("map.1001.png", PNG_FORMAT_GRAY, 1, 1, (uint8_t[]){51});
    write_png("map.1013.png", PNG_FORMAT_GRAY, 1, 1, (uint8_t[]){255});
    ck_assert_mem_eq(paint("file", "point", params),
                     ((float[]){0.2f, 0.2f, 0.2f, 1, 1, 1, 0, 0, 0}), 36);
    assert_contains(messages(), "map.1002.png is missing");
    write_png("map.1002.png", PNG_FORMAT_GRAY, 1, 1, (uint8_t[]){102});
    assert_near(paint("file", "point", params)[7], 0.4, 1e-6);
    assert_near(paint("file", "point", "'source': 'texture', 'path': 'map.1001.png'")[4], 0.2,
                1e-6);
}
END_TEST

START_TEST(a_bad_texture_is_named) {
    const char *params = "'source': 'texture', 'path': 'map.png'";
    assert_contains(paint_error("plane", "'source': 'texture'"), "needs a path");
    assert_contains(paint_error("plane", params), "map.png");
    write_png("map.png", PNG_FORMAT_GRAY, 2, 2, (uint8_t[]){1, 2, 3, 4});
    write_dirty_mesh("mesh.json");
    assert_contains(paint_error("file", params), "needs UVs");
    size_t size = 0;
    const char *bytes = read_bytes("map.png", &size);
    /* The last chunk, of 12 bytes, holds no pixels. */
    for (size_t kept = 0; kept < size - 12; kept += 3) {
        write_bytes("map.png", bytes, kept);
        assert_contains(paint_error("plane", params), "map.png is not a readable PNG");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_constant_can_be_keyed_and_goes_on_any_domain);
    tcase_add_test(tests, random_values_are_uniform_and_go_by_seed_and_id);
    tcase_add_test(tests, noise_has_a_size_and_octaves);
    tcase_add_test(tests, noise_sticks_to_the_mesh_wherever_it_is_placed);
    tcase_add_test(tests, a_gradient_runs_between_its_ends_or_up_the_geometry);
    tcase_add_test(tests, along_runs_from_root_to_tip);
    tcase_add_test(tests, distance_is_from_a_point_or_a_surface);
    tcase_add_test(tests, channels_combine_and_round);
    tcase_add_test(tests, a_texture_is_read_upright_bilinear_and_without_gamma);
    tcase_add_test(tests, sixteen_bits_are_kept);
    tcase_add_test(tests, udim_tiles_are_found_and_watched);
    tcase_add_test(tests, a_bad_texture_is_named);
}
