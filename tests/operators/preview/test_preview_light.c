/* The preview's shadows, hair shading and film. */
#include "pictures.h"

enum { RED, GREEN, BLUE };

#define WALL                                                                                       \
    "'offsets': [0, 4], 'vertices': [0, 1, 2, 3], "                                                \
    "'point': {'P': [[-64, -64, 0], [64, -64, 0], [64, 64, 0], [-64, 64, 0]]}"

/* The key light is 38 degrees to the left and 36 up. So what is 40 units before the wall and 40
 * wide throws its shadow 31 pixels to the right and 37 down. */
enum { SHADOW_X = MIDDLE + 31, SHADOW_Y = MIDDLE + 37 };

/* The light that the wall loses in the shadow of the node `caster`. */
static double shadow_of(const char *caster, const char *params) {
    const char *nodes = format("%s, %s", mesh_node("wall", WALL), caster);
    picture bare = draw(preview_graph("", nodes, "'wall'", params));
    picture shaded = draw(preview_graph("", nodes, "'wall', 'caster'", params));
    return mean_light(bare, SHADOW_X, SHADOW_Y, 8, RED) -
           mean_light(shaded, SHADOW_X, SHADOW_Y, 8, RED);
}

static const char *card(void) {
    return mesh_node("caster", "'offsets': [0, 4], 'vertices': [0, 1, 2, 3], 'point': {'P': "
                               "[[-20, -20, 40], [20, -20, 40], [20, 20, 40], [-20, 20, 40]]}");
}

START_TEST(a_mesh_casts_its_shadow_away_from_the_key_light) {
    ck_assert_double_gt(shadow_of(card(), SQUARE_ON), 0.12);
    assert_near(shadow_of(card(), SQUARE_ON ", 'shadows': false"), 0, 0);
    assert_near(shadow_of(card(), SQUARE_ON ", 'light_angle': 76"), 0, 0.01);
}
END_TEST

START_TEST(hair_shadows_deepen_as_beers_law_says) {
    double full = shadow_of(card(), SQUARE_ON);
    double through[3];
    for (int i = 0; i < 3; i++) {
        const char *strands = curves_node("caster", curtain(50, 0.2 * (1 << i), 40));
        through[i] = 1 - shadow_of(strands, SQUARE_ON) / full;
    }
    /* A quarter of the curtain is hair, seen 38 degrees off square; a fifth of the light passes on.
     */
    assert_near(through[0], exp(-0.8 * 0.25 / cos(38 * M_PI / 180)), 0.04);
    assert_near(through[1], through[0] * through[0], 0.04);
    assert_near(through[2], through[1] * through[1], 0.04);
    /* Finer strands are sampled: a random subset stands in for all of them. */
    const char *fine = curves_node("caster", curtain(5000, 0.004, 40));
    assert_near(1 - shadow_of(fine, SQUARE_ON) / full, through[1], 0.04);
}
END_TEST

START_TEST(a_flat_wall_does_not_shadow_itself) {
    mane_graph *graph = preview_graph("", mesh_node("wall", WALL), "'wall'", SQUARE_ON);
    picture seen = draw(graph);
    for (int x = 20; x < 108; x++) {
        assert_near(pixel_at(seen, x, x)[GREEN], pixel_at(seen, MIDDLE, MIDDLE)[GREEN], 3);
    }
}
END_TEST

/* A sheet of blond hair, with the node `caster` moved between it and the key light. */
static picture draw_shaded_sheet(const char *caster, const char *links) {
    const char *nodes =
        format("%s, %s, 'moved': {'op': 'transform', 'inputs': {'geometry': 'caster'},"
               "'params': {'translate': [-39, 46, 10]}}",
               curves_node("sheet", curtain(100, 0.4, 0)), caster);
    return draw(
        preview_graph("", nodes, links, SQUARE_ON ", 'hair_color': [0.8, 0.6, 0.3], 'shine': 0"));
}

START_TEST(hair_in_the_shadow_of_hair_is_darker_and_deeper_in_color) {
    picture lit = draw_shaded_sheet(card(), "'sheet'");
    picture unlit = draw_shaded_sheet(card(), "'sheet', 'moved'");
    picture shaded =
        draw_shaded_sheet(curves_node("caster", curtain(100, 0.6, 40)), "'sheet', 'moved'");
    double through[3];
    for (int channel = RED; channel <= BLUE; channel++) {
        double rest = mean_light(unlit, MIDDLE, MIDDLE, 10, channel);
        through[channel] = (mean_light(shaded, MIDDLE, MIDDLE, 10, channel) - rest) /
                           (mean_light(lit, MIDDLE, MIDDLE, 10, channel) - rest);
    }
    ck_assert_double_lt(through[RED], 0.7);
    ck_assert_double_gt(through[RED], 2 * through[BLUE]);
}
END_TEST

/* One strand that bulges towards the camera, running from the top of the picture to the bottom. */
static picture draw_bow(const char *params) {
    const char *points = "";
    for (int i = 0; i <= 40; i++) {
        double angle = (20 - i) * 0.06;
        points =
            format("%s%s[0, %g, %g]", points, i ? "," : "", 60 * sin(angle), 60 * cos(angle) - 60);
    }
    return draw_curves(
        format("'offsets': [0, 41], 'point': {'P': [%s]}", points),
        format(SQUARE_ON ", 'min_width': 4, 'shadows': false, 'color_variation': 0, %s", params));
}

typedef struct highlight {
    int row;
    double peak, total;
} highlight;

static highlight find_highlight(const char *params, int channel) {
    picture dull = draw_bow(format("%s, 'shine': 0", params));
    picture shiny = draw_bow(params);
    highlight found = {0};
    for (int y = 30; y < 116; y++) { /* the rim lights shine on the rows above */
        double gain =
            mean_light(shiny, MIDDLE, y, 0, channel) - mean_light(dull, MIDDLE, y, 0, channel);
        found.total += gain;
        if (gain > found.peak) {
            found.peak = gain;
            found.row = y;
        }
    }
    return found;
}

START_TEST(a_white_highlight_lies_tipwards_of_a_colored_one) {
    const char *red_hair = "'hair_color': [0.9, 0, 0], 'roughness': 0.1, 'exposure': -2";
    highlight white = find_highlight(red_hair, BLUE);
    /* A mirror would show the key light where the strand's normal is 20 degrees up. */
    int mirror_row = MIDDLE - (int)(60 * sin(20 * M_PI / 180));
    assert_near(white.row, mirror_row + 3, 3);
    picture shiny = draw_bow(red_hair);
    picture dull = draw_bow(format("%s, 'shine': 0", red_hair));
    int above = white.row - 9;
    double colored =
        mean_light(shiny, MIDDLE, above, 0, RED) - mean_light(dull, MIDDLE, above, 0, RED);
    ck_assert_double_gt(colored, 3 * mean_light(shiny, MIDDLE, above, 0, BLUE));
}
END_TEST

START_TEST(roughness_spreads_the_highlight_and_keeps_its_light) {
    highlight sleek = find_highlight("'hair_color': 0, 'roughness': 0.1", GREEN);
    highlight rough = find_highlight("'hair_color': 0, 'roughness': 0.6", GREEN);
    ck_assert_double_gt(sleek.peak, 1.8 * rough.peak);
    assert_near(sleek.total / rough.total, 1, 0.2);
}
END_TEST

START_TEST(light_from_behind_glows_through_hair) {
    const char *sheet = curtain(40, 0.3, 0);
    const char *params =
        SQUARE_ON ", 'hair_color': [0.15, 0.1, 0.05], 'shine': 0, 'light_angle': %d";
    /* Turned by -45 degrees the kicker is straight behind the hair; by 128, none is.
     */
    double behind = mean_light(draw_curves(sheet, format(params, -45)), MIDDLE, MIDDLE, 10, RED);
    double aside = mean_light(draw_curves(sheet, format(params, 128)), MIDDLE, MIDDLE, 10, RED);
    ck_assert_double_gt(behind, 1.3 * aside);
}
END_TEST

static double spread_across(picture seen) {
    double low = 1;
    double high = 0;
    for (int x = MIDDLE - 18; x < MIDDLE + 18; x += 4) {
        low = fmin(low, mean_light(seen, x, MIDDLE, 0, RED));
        high = fmax(high, mean_light(seen, x, MIDDLE, 0, RED));
    }
    return high / low;
}

START_TEST(strands_vary_in_color_and_fade_to_their_tips) {
    const char *params = SQUARE_ON ", 'shine': 0, 'shadows': false, 'color_variation': %g%s";
    const char *sheet = curtain(10, 3.5, 0);
    ck_assert_double_lt(spread_across(draw_curves(sheet, format(params, 0.0, ""))), 1.15);
    ck_assert_double_gt(spread_across(draw_curves(sheet, format(params, 1.0, ""))), 2);
    picture dyed = draw_curves(
        sheet,
        format(params, 0.0, ", 'hair_color': [1, 0, 0], 'tip_color': [0, 0, 1], 'exposure': -2"));
    ck_assert_double_gt(mean_light(dyed, MIDDLE + 2, MIDDLE - 18, 0, RED),
                        20 * mean_light(dyed, MIDDLE + 2, MIDDLE - 18, 0, BLUE));
    ck_assert_double_gt(mean_light(dyed, MIDDLE + 2, MIDDLE + 18, 0, BLUE),
                        3 * mean_light(dyed, MIDDLE + 2, MIDDLE + 18, 0, RED));
}
END_TEST

START_TEST(a_stop_of_exposure_doubles_the_light) {
    mane_graph *graph =
        preview_graph("", mesh_node("wall", WALL), "'wall'", SQUARE_ON ", 'mesh_color': 0.4");
    double normal = mean_light(draw(graph), MIDDLE, MIDDLE, 5, GREEN);
    set_param(graph, "look.exposure=1");
    assert_near(mean_light(draw(graph), MIDDLE, MIDDLE, 5, GREEN) / normal, 2, 0.05);
}
END_TEST

START_TEST(the_backdrop_is_flat_or_lit) {
    mane_graph *graph = preview_graph(
        "", furry_ball(0), "'hair'",
        "'width': 50, 'height': 30, 'backdrop': 'flat', 'backdrop_color': [0.2, 0.4, 1]");
    picture flat = draw(graph);
    ck_assert(flat.width == 50 && flat.height == 30);
    ck_assert_mem_eq(pixel_at(flat, 0, 0), ((uint8_t[]){51, 102, 255, 255}), 4);
    ck_assert_mem_eq(pixel_at(flat, 25, 15), pixel_at(flat, 49, 29), 4);
    set_param(graph, "look.backdrop=studio");
    picture studio = draw(graph);
    ck_assert_int_gt(pixel_at(studio, 25, 15)[GREEN], pixel_at(studio, 0, 0)[GREEN] + 20);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_mesh_casts_its_shadow_away_from_the_key_light);
    tcase_add_test(tests, hair_shadows_deepen_as_beers_law_says);
    tcase_add_test(tests, a_flat_wall_does_not_shadow_itself);
    tcase_add_test(tests, hair_in_the_shadow_of_hair_is_darker_and_deeper_in_color);
    tcase_add_test(tests, a_white_highlight_lies_tipwards_of_a_colored_one);
    tcase_add_test(tests, roughness_spreads_the_highlight_and_keeps_its_light);
    tcase_add_test(tests, light_from_behind_glows_through_hair);
    tcase_add_test(tests, strands_vary_in_color_and_fade_to_their_tips);
    tcase_add_test(tests, a_stop_of_exposure_doubles_the_light);
    tcase_add_test(tests, the_backdrop_is_flat_or_lit);
}
