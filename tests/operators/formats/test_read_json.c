#include "reading.h"

#include "math/random.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define STRAND "'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0], [0,0,2]]"

START_TEST(the_least_that_a_line_needs_becomes_hair) {
    write_json("a.json", "{" STRAND "}}");
    const mane_value *hair =
        evaluate(reader_in("'units': 'mm'", "curves", "a.json", ""), "file", 1);
    assert_point(hair, 1, 0, 0, 2);
    assert_ints(hair, "curve", "id", 0);
    assert_near(floats_of(hair, "point", "width")[1], 0.1, 1e-7);
    assert_near(floats_of(hair, "curve", "root_uv")[1], 0, 0);
    quat frame = *(const quat *)floats_of(hair, "curve", "root_frame");
    assert_near(quat_rotate(frame, (vec3){0, 0, 1}).z, 1, 1e-6);
}
END_TEST

START_TEST(attributes_take_their_type_from_their_numbers) {
    write_json("a.json",
               "{" STRAND ", 'a': [1, 2], 'b': [1, 2.0], 'c': [1, 5000000000], "
               "'d': [0.1234567890123, 1], 'width': [1, 2], 'caf\\u00e9': [true, false]}, "
               "'curve': {'id': [24.0]}}");
    const mane_value *hair = curves_from("a.json", "", 1);
    assert_ints(hair, "point", "a", 1, 2);
    assert_ints(hair, "point", "café", 1, 0);
    assert_ints(hair, "curve", "id", 24);
    assert_near(floats_of(hair, "point", "b")[1], 2, 0);
    assert_near(floats_of(hair, "point", "width")[1], 2, 0);
    ck_assert_int_eq(((const int64_t *)mane_value_get(hair, "point", "c")->data)[1], 5000000000);
    ck_assert(*(const double *)mane_value_get(hair, "point", "d")->data == 0.1234567890123);
}
END_TEST

START_TEST(a_written_line_reads_back_as_the_same_value) {
    mane_graph *graph = load_nodes(
        "", "'ball': {'op': 'primitive', 'params': {'shape': 'torus', 'size': 0.37}},"
            "'turn': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {'rotate': [7, "
            "8, 9]}},"
            "'out': {'op': 'write', 'inputs': {'geometry': 'turn'}, 'params': {'path': 'a.json'}}");
    run_sinks(graph);
    ck_assert_str_eq(digest_at(reader_in("", "mesh", "a.json", ""), "file", 1),
                     digest_at(graph, "turn", 1));
}
END_TEST

/* The C library is the reference. Some numbers lie a hair off halfway between two floats. */
START_TEST(numbers_are_rounded_correctly) {
    enum { COUNT = 6000, SIZE = 96 };
    char *text = test_alloc(COUNT, SIZE);
    float *expected = test_alloc(COUNT, sizeof(float));
    char *to = text;
    for (int i = 0; i < COUNT; i++) {
        float number = ldexpf(random_signed(1, i, 0), (int)(random_bits(1, i, 1) % 260) - 140);
        double halfway = ((double)number + nextafterf(number, 0)) / 2;
        int digits = 1 + (int)(random_bits(1, i, 2) % 40);
        int length = snprintf(to, SIZE, "%.*g,", digits, i % 2 ? halfway : number);
        expected[i] = strtof(to, NULL);
        to += length;
    }
    char *points = test_alloc(COUNT + 1, 8);
    for (size_t i = 0; i < COUNT; i++) {
        snprintf(points + 8 * i, 9, "[0,0,0],");
    }
    write_json("a.json",
               format("{'type': 'curves', 'offsets': [0, %d], 'point': {'width': [%s], 'P': [%s]}}",
                      COUNT, text, points));
    setlocale(LC_ALL, "de_DE.UTF-8"); /* where it is installed, its point is a comma */
    const float *read = floats_of(curves_from("a.json", "", 1), "point", "width");
    for (int i = 0; i < COUNT; i++) {
        assert_quietly(read[i] == expected[i], "number %d is %a, not %a", i, read[i], expected[i]);
    }
}
END_TEST

START_TEST(several_lines_are_an_animation) {
    write_moving_curves("a.json");
    assert_point(curves_from("a.json", "", 3), 0, 9, 0, 0);
    assert_point(curves_from("a.json", "", 2.5), 0, 6.5, 0, 0);
    assert_point(curves_from("a.json", "", 9), 0, 16, 0, 0);
    assert_point(curves_from("a.json", "", -9), 0, 1, 0, 0);
    assert_point(curves_from("a.json", "'time_offset': 1", 3), 0, 4, 0, 0);
    assert_point(curves_from("a.json", "'loop': true", 5), 0, 4, 0, 0);
}
END_TEST

START_TEST(a_file_is_parsed_once_and_a_still_one_computed_once) {
    write_moving_curves("moving.json");
    write_json("still.json", "{\n" STRAND "}\n}\n");
    for (int moving = 0; moving < 2; moving++) {
        mane_graph *graph = reader_in("", "curves", moving ? "moving.json" : "still.json", "");
        const mane_value *first = evaluate(graph, "file", 1);
        ck_assert_ptr_eq(offsets_of(evaluate(graph, "file", 2)), offsets_of(first));
        ck_assert_uint_eq(stats_of(graph, "file")->bound, 1);
        ck_assert_uint_eq(stats_of(graph, "file")->computed, 1 + moving);
    }
}
END_TEST

START_TEST(frames_of_moving_strands_do_not_flip) {
    write_json("a.json",
               "{'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0], [1,0,0]]}}"
               "{'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0], [0,0,1]]}}");
    mane_graph *graph = reader_in("", "curves", "a.json", "");
    quat before = QUAT_IDENTITY;
    for (int step = 0; step <= 20; step++) {
        quat now = *(const quat *)floats_of(evaluate(graph, "file", 1 + step / 20.0), "curve",
                                            "root_frame");
        ck_assert(step == 0 || quat_dot(before, now) > 0.99f);
        before = now;
    }
}
END_TEST

START_TEST(units_axes_and_reversal_apply_to_all_attributes) {
    write_moving_curves("a.json");
    const mane_value *hair = curves_from("a.json", "'units': 'in', 'up': 'z', 'reverse': true", 1);
    assert_point(hair, 2, 8 * 2.54, 6 * 2.54, 0);
    assert_point(hair, 0, 0, 0, -2.54);
    assert_near(floats_of(hair, "point", "width")[0], 0.25 * 2.54, 1e-6);
    assert_near(floats_of(hair, "point", "wet")[0], 1, 0);
    assert_point(evaluate(reader_in("'up': 'z', 'units': 'm'", "curves", "a.json",
                                    "'up': 'y', 'units': 'dm'"),
                          "file", 1),
                 1, 0, 0, 0.1);
}
END_TEST

START_TEST(one_bad_strand_is_reported_and_the_rest_kept) {
    write_json("a.json", "{'type': 'curves', 'offsets': [0, 1, 3, 3, 4], 'point': {'P': [[1,0,0], "
                         "[2,0,0], [NaN,0,0], [4,0,0]], 'wet': [null, 1, 1, 0.5]}}");
    const mane_value *hair = curves_from("a.json", "", 1);
    assert_ints(hair, "curve", "id", 0, 2, 3);
    assert_ints(hair, "", "offsets", 0, 1, 1, 2);
    assert_point(hair, 1, 4, 0, 0);
    assert_near(floats_of(hair, "point", "wet")[0], 0, 0);
    assert_contains(messages(), "strand 1 (id 1) holds a NaN");
    assert_contains(messages(), "`wet` is a NaN");
}
END_TEST

START_TEST(files_as_editors_save_them_load) {
    const char *text =
        "// note\r\n{\"type\": \"curves\", /* \" */ \"name\": \"a}\", \"offsets\": [0, 1,],\r\n"
        "\"point\": {\"P\": [[1, 2e0, +3.],],},}\r\n";
    write_text("bom.JSON", format("\xef\xbb\xbf%s", text));
    assert_point(curves_from("bom.JSON", "", 1), 0, 1, 2, 3);
    for (size_t big = 0; big < 2; big++) {
        uint8_t *wide = test_alloc(strlen(text) + 1, 2);
        wide[big] = 0xff;
        wide[!big] = 0xfe;
        for (size_t i = 0; text[i]; i++) {
            wide[2 * i + 2 + big] = (uint8_t)text[i];
        }
        write_bytes(format("für %zu.json", big), wide, 2 * strlen(text) + 2);
        assert_point(curves_from(format("für %zu.json", big), "", 1), 0, 1, 2, 3);
    }
}
END_TEST

START_TEST(faults_are_named) {
    static const char *const cases[][3] = {
        {"mesh", "{" STRAND "}}", "use read_curves"},
        {"curves", "{'offsets': [0], 'point': {'P': []}}", "`type` is missing"},
        {"curves", "{'type': 'curves', 'offsets': [0]}", "`P` is missing"},
        {"curves", "{" STRAND ", 'P': []}}", "`P` is given twice"},
        {"curves", "{" STRAND ", 'a': [1]}}", "`a` has 1 values for 2 points"},
        {"curves", "{" STRAND ",\n'a': [[1], [1, 2]]}}", "line 2: element 1 of `a` has 2 numbers"},
        {"curves", "{" STRAND "}, 'curve': {'id': [1.5]}}", "whole numbers"},
        {"curves", "{" STRAND "}} x", "found `x`"},
        {"curves", "{" STRAND, "the end of the file"},
        {"curves", "{'frame': 2, " STRAND "}}{'frame': 2, " STRAND "}}", "frames must rise"},
        {"curves", "{'type': 'curves', 'offsets': [0, 3], 'point': {'P': [[0,0,0]]}}",
         "3 points in all"},
        {"curves", "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0]]}}",
         "three numbers"},
        {"mesh", "{'type': 'mesh', 'offsets': [0, 1], 'vertices': [1], 'point': {'P': [[0,0,0]]}}",
         "face 0 uses point 1"},
        {"mesh", "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': [[0,0,1e999]]}}",
         "infinity at point 0"},
        {"mesh", "", "the file is empty"},
        {"mesh", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
    };
    for (size_t i = 0; i < MANE_COUNT(cases); i++) {
        write_json(format("%zu.json", i), cases[i][1]);
        assert_contains(read_error(cases[i][0], format("%zu.json", i), ""), cases[i][2]);
    }
    assert_contains(read_error("mesh", "absent.json", ""), "absent.json");
    write_text("a.max", "x");
    assert_contains(read_error("mesh", "a.max", ""), "export the file as one of .abc .fbx .glb");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_least_that_a_line_needs_becomes_hair);
    tcase_add_test(tests, attributes_take_their_type_from_their_numbers);
    tcase_add_test(tests, a_written_line_reads_back_as_the_same_value);
    tcase_add_test(tests, numbers_are_rounded_correctly);
    tcase_add_test(tests, several_lines_are_an_animation);
    tcase_add_test(tests, a_file_is_parsed_once_and_a_still_one_computed_once);
    tcase_add_test(tests, frames_of_moving_strands_do_not_flip);
    tcase_add_test(tests, units_axes_and_reversal_apply_to_all_attributes);
    tcase_add_test(tests, one_bad_strand_is_reported_and_the_rest_kept);
    tcase_add_test(tests, files_as_editors_save_them_load);
    tcase_add_test(tests, faults_are_named);
}
