#include "spelling.h"

/* Every name that an expression has on any geometry, or that one of Mane's operators gives an
 * attribute unasked. */
static const char *const USUAL_NAMES[] = {
    "frame",      "time",      "index",           "root",     "P",        "N",
    "id",         "uv",        "width",           "velocity", "color",    "root_uv",
    "root_frame", "rest_root", "rest_root_frame", "part",     "clump_id", "offset",
    "bound",      "tied",      "strain",          "released", "load"};

typedef struct upstream {
    knowledge known;
    const char *const *texts;
    size_t text_count;
} upstream;

static bool check_text(mane_call *call, upstream above, expression_context context) {
    size_t usual = MANE_COUNT(USUAL_NAMES);
    size_t given = usual + above.text_count;
    size_t count = given + context.setting_count + CURVE_NAME_COUNT;
    expression_name *names = mane_scratch(call, count, sizeof *names);
    expression_node *nodes = mane_scratch(call, EXPRESSION_MAX_NODES, sizeof *nodes);
    if (!names || !nodes) {
        return false;
    }
    for (size_t i = 0; i < given; i++) {
        names[i] = (expression_name){i < usual ? USUAL_NAMES[i] : above.texts[i - usual],
                                     EXPRESSION_ANY_WIDTH, NULL};
    }
    for (size_t i = 0; i < context.setting_count; i++) {
        const expression_maps *maps = context.settings[i].maps;
        names[given + i] = context.settings[i].name;
        if (maps && maps->computed && !check_text(call, above, *maps->computed)) {
            return false;
        }
    }
    bool on_curves = engine_of(call)->input_is(call, MANE_CURVES);
    for (size_t i = 0; i < CURVE_NAME_COUNT; i++) {
        expression_name *name = &names[count - CURVE_NAME_COUNT + i];
        *name = curve_names[i];
        name->width = on_curves ? EXPRESSION_ANY_WIDTH : 0;
    }
    expression_error error;
    if (expression_parse(context.text, names, count, nodes, &error)) {
        return true;
    }
    char described[EXPRESSION_ERROR_SIZE];
    expression_describe(&error, described);
    if (above.known == KNOWS_SOME && error.is_misspelt) {
        mane_report(call, MANE_WARNING, "unless a file or a plugin adds that name, \"%s\" %s",
                    context.subject, described);
    }
    return above.known == KNOWS_SOME || mane_fail(call, "\"%s\" %s", context.subject, described);
}

bool check_spelling(mane_call *call) {
    upstream above = {0};
    above.known = engine_of(call)->texts_upstream(call, &above.texts, &above.text_count);
    return above.known == NOT_INSPECTING || check_text(call, above, context_of(call));
}
