#include "spelling.h"

/* Every name that an expression has, or that one of Mane's operators gives an attribute unasked. */
static const char *const USUAL_NAMES[] = {
    "frame",         "time",     "index",   "u",          "root",      "tip",
    "strand_length", "P",        "N",       "id",         "uv",        "width",
    "velocity",      "color",    "root_uv", "root_frame", "rest_root", "rest_root_frame",
    "part",          "clump_id", "offset",  "bound",      "tied",      "strain",
    "released",      "load"};

bool check_spelling(mane_call *call) {
    const char *const *texts = NULL;
    size_t text_count = 0;
    knowledge known = engine_of(call)->texts_upstream(call, &texts, &text_count);
    if (known == NOT_INSPECTING) {
        return true;
    }
    expression_context context = context_of(call);
    size_t usual = MANE_COUNT(USUAL_NAMES);
    size_t count = usual + text_count + context.setting_count;
    expression_name *names = mane_scratch(call, count, sizeof *names);
    expression_node *nodes = mane_scratch(call, EXPRESSION_MAX_NODES, sizeof *nodes);
    if (!names || !nodes) {
        return false;
    }
    for (size_t i = 0; i < usual + text_count; i++) {
        names[i] = (expression_name){i < usual ? USUAL_NAMES[i] : texts[i - usual],
                                     EXPRESSION_ANY_WIDTH, NULL};
    }
    for (size_t i = 0; i < context.setting_count; i++) {
        names[usual + text_count + i] = context.settings[i].name;
    }
    expression_error error;
    if (expression_parse(mane_param_text(call, "expr"), names, count, nodes, &error)) {
        return true;
    }
    char described[EXPRESSION_ERROR_SIZE];
    expression_describe(&error, described);
    if (known == KNOWS_SOME && error.is_misspelt) {
        mane_report(call, MANE_WARNING, "unless a file or a plugin adds that name, \"%s\" %s",
                    context.subject, described);
    }
    return known == KNOWS_SOME || mane_fail(call, "\"%s\" %s", context.subject, described);
}
