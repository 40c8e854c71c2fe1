#include "param/maps.h"

#include "param/element_formula.h"

typedef struct reader {
    const param_scope *scope;
    arena *memory;
    const mane_param *param;
    problems *found;
} reader;

static bool is_product(const cJSON *item) {
    return json_get(item, "value") || json_get(item, "channel") || json_get(item, "curve");
}

/* The "channel" or the "curve", which may be a setting. False leaves `part` unset. */
static bool read_factor(reader in, const cJSON *item, mane_kind kind, param_value *part) {
    int index = formula_sole_setting(item, in.scope);
    if (index >= 0 && in.scope->settings[index].kind == kind) {
        *part = in.scope->values[index];
        return true;
    }
    mane_param factor = {.name = in.param->name, .kind = kind, .flags = MANE_PARAM_CONSTANT};
    return !item || param_parse_in(in.scope, in.memory, &factor, item, part, in.found);
}

/* Plain, keyed, or an expression with attributes or without. */
static bool read_number(reader in, const cJSON *item, param_value *value, param_map *map) {
    element_survey survey = {0};
    in.found->subject = in.param->name;
    if (json_get(item, "expr")) {
        survey = element_formula_parse(in.memory, json_get(item, "expr"), in.scope, in.found);
        if (!survey.formula) {
            return false;
        }
    }
    if (!survey.reads_attributes) {
        return param_parse_in(in.scope, in.memory, in.param, item, value, in.found);
    }
    json_check_keys(in.found, item, "expr");
    value->numbers[0] = 1;
    map->computed = survey.formula;
    return !survey.gives_vector ||
           problem_at(in.found, json_line(item),
                      "must be a number, but its expression gives a vector");
}

static bool read_product(reader in, const cJSON *item, param_value *value, param_map *map) {
    const cJSON *curve = json_get(item, "curve");
    json_check_keys(in.found, item, "value|channel|curve");
    if (!json_get(item, "value")) {
        return problem_at(in.found, json_line(item), "needs a \"value\" for its maps to multiply");
    }
    if (curve && !(in.param->flags & MANE_PARAM_RAMPED)) {
        return problem_at(in.found, json_line(curve),
                          "cannot change from root to tip, so it takes no \"curve\"");
    }
    param_value channel = {0};
    param_value ramp = {0};
    bool sound = read_number(in, json_get(item, "value"), value, map);
    sound &= read_factor(in, json_get(item, "channel"), MANE_CHANNEL, &channel);
    sound &= read_factor(in, curve, MANE_RAMP, &ramp);
    map->channel = channel.is_set ? channel.string : map->channel;
    map->curve = ramp.is_set ? ramp.ramp : map->curve;
    return sound;
}

static bool read_amount(reader in, const cJSON *item, param_value *value) {
    static const float flat[1][2] = {{0, 1}};
    param_map map = {"", {flat, 1}, NULL};
    *value = (param_value){.is_set = true, .string = "", .ramp = map.curve};
    bool sound = (is_product(item) ? read_product : read_number)(in, item, value, &map);
    if (sound && (map.channel[0] || map.curve.points != flat || map.computed)) {
        value->map = memcpy(arena_new(in.memory, param_map, 1), &map, sizeof map);
    }
    return sound;
}

static bool read_expression(reader in, const cJSON *item, param_value *value) {
    value->on_elements = element_formula_parse(in.memory, item, in.scope, in.found).formula;
    return value->on_elements != NULL;
}

static bool read_any(reader in, const cJSON *item, param_value *value) {
    const mane_param *param = in.param;
    if (param->flags & MANE_PARAM_MAPPED) {
        return read_amount(in, item, value);
    }
    if (param->kind <= MANE_VEC3 && is_product(item)) {
        *value = (param_value){.string = ""};
        return problem_at(in.found, json_line(item),
                          "is the same everywhere, so it takes no \"channel\" or \"curve\"; give "
                          "a plain or keyed %s",
                          mane_kind_name(param->kind));
    }
    bool sound = param_parse_in(in.scope, in.memory, param, item, value, in.found);
    in.found->subject = param->name;
    return sound && (!(param->flags & MANE_PARAM_EXPRESSION) || read_expression(in, item, value));
}

bool param_parse_mapped(const param_scope *scope, arena *memory, const mane_param *param,
                        const cJSON *item, param_value *value, problems *found) {
    found->subject = param->name;
    bool sound = read_any((reader){scope, memory, param, found}, item, value);
    found->subject = NULL;
    return sound;
}
