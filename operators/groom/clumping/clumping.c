#include "clumping.h"

#include "math/portable_math.h"
#include "math/random.h"
#include "strands/mirror.h"
#include "values/attributes.h"

enum { DO_NOTHING, CONFORM_IF_LONGER };

/* An amount that holds for a whole clump: the mean of its strands'. `each` is by clump. */
static bool read_per_clump(mane_call *call, const char *name, per_strand *out) {
    per_strand amount;
    if (!read_per_strand(call, mane_input(call, "hair"), name, &amount)) {
        return false;
    }
    *out = amount;
    if (!amount.each) {
        return true;
    }
    const mane_array *members = mane_get(call, mane_binding(call), MANE_CURVE, "clump");
    const int32_t *clump_of = members->data;
    size_t count = array_count(call, mane_binding(call), CLUMP_DOMAIN, "centre");
    struct {
        double sum, count;
    } *totals = mane_scratch(call, count, sizeof *totals);
    float *means = mane_scratch(call, count, sizeof *means);
    if (!totals || !means) {
        return false;
    }
    memset(totals, 0, count * sizeof *totals);
    for (size_t strand = 0; strand < members->count; strand++) {
        if (clump_of[strand] != NO_CLUMP) {
            totals[clump_of[strand]].sum += amount.each[strand];
            totals[clump_of[strand]].count++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        means[i] = totals[i].count ? (float)(totals[i].sum / totals[i].count) : 0;
    }
    out->each = means;
    return true;
}

/* A factor that varies by clump: 1 - random * r, with r uniform in [0, 1). */
typedef struct varied {
    per_strand random;
    int32_t seed;
    uint32_t stream;
} varied;

static bool read_varied(mane_call *call, const char *random, uint32_t stream, varied *out) {
    *out = (varied){.seed = mane_param_int(call, "seed"), .stream = stream};
    return read_per_clump(call, random, &out->random);
}

static float vary(const varied *setting, size_t clump_index, int32_t id) {
    float random = per_strand_at(setting->random, clump_index);
    return random > 0 ? 1 - random * random_unit(setting->seed, id, setting->stream) : 1;
}

static vec2 turn_axis(vec2 axis, float turns) {
    if (turns == 0) {
        return axis;
    }
    sine_cosine turn = portable_sincos_turns(turns);
    return (vec2){(float)(axis.x * turn.cos - axis.y * turn.sin),
                  (float)(axis.x * turn.sin + axis.y * turn.cos)};
}

/* Returns the number of spans that the clumps need, or 0 after a failure. */
static size_t describe_clumps(mane_call *call, const strand_pass *centres, clump *clumps) {
    const vec2 *lean = array_data(call, mane_binding(call), CLUMP_DOMAIN, "lean");
    varied weight;
    varied flatness;
    varied twist;
    varied rotation;
    per_strand turns;
    if (!read_varied(call, "clump_weight_random", STREAM_CLUMP_WEIGHT, &weight) ||
        !read_varied(call, "flatness_random", STREAM_FLATNESS, &flatness) ||
        !read_varied(call, "twist_random", STREAM_TWIST, &twist) ||
        !read_varied(call, "rotation_random", STREAM_ROTATION, &rotation) ||
        !read_per_clump(call, "rotation", &turns)) {
        return 0;
    }
    bool has_axis =
        param_float(call, "flatness") != 0 || mane_param_bool(call, "enable_opposing_attraction");
    turns = has_axis ? turns : (per_strand){0};

    clumps[NO_CLUMP] = (clump){.length = INFINITY};
    size_t span_count = 1;
    for (size_t i = 0; i < centres->selection_count; i++) {
        size_t curve = (size_t)centres->selection[i];
        size_t points = curve_point_count(&centres->curves, curve);
        int32_t id = curve_id(&centres->curves, curve);
        clumps[i] =
            (clump){.weight = points > 0 ? vary(&weight, i, id) : 0,
                    .flatness = vary(&flatness, i, id),
                    .twist = vary(&twist, i, id),
                    .first_span = span_count,
                    .axis = turn_axis(lean[i], per_strand_at(turns, i) * vary(&rotation, i, id))};
        span_count += spans_between(points);
    }
    return span_count;
}

/* The first span serves the strands without a clump. */
static span *allocate_spans(mane_call *call, size_t count) {
    span *spans = mane_scratch(call, count, sizeof *spans);
    if (spans) {
        spans[0] = (span){.end = INFINITY};
    }
    return spans;
}

static bool build_table(mane_call *call, const mane_value *source, bool reflected,
                        clump_table *out) {
    const mane_array *centres = mane_get(call, mane_binding(call), CLUMP_DOMAIN, "centre");
    const int32_t *bound = array_data(call, mane_binding(call), MANE_WHOLE, "source_count");
    centres_job job = {.pass = {.selection = centres->data,
                                .selection_count = centres->count,
                                .spare_buffers = 1}};
    clump *clumps = mane_scratch(call, centres->count + 1, sizeof *clumps);
    if (!clumps || !view_framed_curves(call, source, &job.pass.curves) ||
        !check_bound_count(call, "clumps", "strands", job.pass.curves.curve_count,
                           (size_t)*bound) ||
        (reflected && !reflect_pass(call, &job.pass))) {
        return false;
    }
    job.table.clumps = clumps + 1;
    size_t span_count = describe_clumps(call, &job.pass, job.table.clumps);
    if (span_count == 0) {
        return false;
    }
    job.table.positions = allocate_spans(call, span_count);
    if (param_float(call, "flatness") != 0 || param_float(call, "twist") != 0 ||
        mane_param_bool(call, "enable_opposing_attraction")) {
        job.table.tangents = allocate_spans(call, span_count);
        job.table.axes = allocate_spans(call, span_count);
    }
    *out = job.table;
    return !mane_stopped(call) &&
           run_strand_pass(call, &job.pass, sizeof job, PICK_KERNEL(call, tabulate_centres));
}

static strands_job read_settings(mane_call *call) {
    return (strands_job){
        .pass.curves = view_curves(call, mane_input(call, "hair")),
        .clump_of = array_data(call, mane_binding(call), MANE_CURVE, "clump"),
        .seed = mane_param_int(call, "seed"),
        .conform = mane_param_int(call, "length_handling") == CONFORM_IF_LONGER,
        .obey_weight = mane_param_bool(call, "obey_weight"),
        .maintain_length = mane_param_bool(call, "maintain_length"),
    };
}

static bool read_amounts(mane_call *call, const mane_value *hair, strands_job *job) {
    bool opposed = mane_param_bool(call, "enable_opposing_attraction");
    return read_mapped_param(call, hair, "weight", &job->weight) &&
           read_per_strand(call, hair, "weight_random", &job->weight_random) &&
           read_per_strand(call, hair, "flatness", &job->flatness) &&
           read_per_strand(call, hair, "twist", &job->twist) &&
           read_per_strand(call, hair, "attraction", &job->attraction) &&
           read_per_strand(call, hair, "base_attraction", &job->base_attraction) &&
           read_per_strand(call, hair, "tip_attraction", &job->tip_attraction) &&
           read_per_strand(call, hair, "attraction_bias", &job->bias) &&
           read_per_strand(call, hair, opposed ? "opposing_attraction" : "attraction",
                           &job->opposing_attraction);
}

static bool evaluate(mane_call *call) {
    strands_job job = read_settings(call);
    const curves_view *hair = &job.pass.curves;
    const mane_array *ids = mane_get(call, mane_binding(call), MANE_CURVE, "clump_id");
    mane_value *result = mane_copy(call, hair->value);
    if (!check_bound_count(call, "hair", "strands", hair->curve_count, ids->count) ||
        !read_amounts(call, hair->value, &job) ||
        !mane_share(call, result, MANE_CURVE, "clump_id", ids)) {
        return false;
    }
    if (job.weight.value == 0 && !job.conform) {
        return mane_output(call, "hair", result);
    }
    const mane_value *given = mane_input(call, "clumps");
    job.pass.spare_buffers = STRAND_BUFFERS;
    return undo_mirror(call, &job.pass) &&
           build_table(call, given ? given : hair->value, job.pass.reflected, &job.table) &&
           output_strand_pass(call, result, &job.pass, sizeof job,
                              PICK_KERNEL(call, clump_strands));
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT("The strands to clump."),
    {.name = "clumps",
     .type = MANE_CURVES,
     .help = "Each curve is the centre of a clump. Without it, centres are chosen from `hair`.",
     .flags = MANE_PORT_OPTIONAL},
};

static const mane_port outputs[] = {
    HAIR_OUTPUT("The clumped strands, with curve `clump_id`: the centre's id, or -1 for none."),
};

static const mane_param params[] = {
    {.name = "weight",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "The overall amount. 0 returns the input, except for `length_handling`.",
     .group = "Weight",
     .min = 0,
     .max = 1,
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE},
    MAP_PARAMS("weight", "Weight", MANE_STAGE_EVALUATE),
    {.name = "weight_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Scales each strand's weight by a random factor between 1 and 1 minus this.",
     .group = "Weight",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "clump_weight_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Scales each clump's weight by a random factor between 1 and 1 minus this.",
     .group = "Weight",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "clump_radius",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "The minimum spacing of centres chosen from `hair`, and the reach of `within_radius`.",
     .group = "Membership",
     .min = 0,
     .max = INFINITY,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_BIND},
    {.name = "clump_selection",
     .kind = MANE_ENUM,
     .default_json = "\"by_fibre_length\"",
     .help = "How far from a strand's root its centre's root may be: the strand's length, any "
             "distance, or `clump_radius`.",
     .group = "Membership",
     .choices = "by_fibre_length|always|within_radius",
     .stages = MANE_STAGE_BIND},
    {.name = "fly_away",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The fraction of strands that join no clump.",
     .group = "Membership",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_BIND},
    {.name = "obey_parting",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Where strands and centres both have `part`, a strand joins only a centre in its own "
             "part.",
     .group = "Membership",
     .stages = MANE_STAGE_BIND},
    {.name = "within_clumps",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "A strand joins only a centre with its own `clump_id`, so that these clumps subdivide "
             "an earlier node's.",
     .group = "Membership",
     .stages = MANE_STAGE_BIND},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .help = "Picks other centres, fly-aways and random factors.",
     .group = "Membership",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "attraction",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "The pull: 1 moves a point onto the centre, at the same fraction of its length. A "
             "negative value repels.",
     .group = "Attraction",
     .min = -100,
     .max = 100,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "base_attraction",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Multiplies the pull next to the root, which itself stays.",
     .group = "Attraction",
     .min = -100,
     .max = 100,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "tip_attraction",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Multiplies the pull at the tip.",
     .group = "Attraction",
     .min = -100,
     .max = 100,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "attraction_bias",
     .kind = MANE_FLOAT,
     .default_json = "0.5",
     .help = "The blend from `base_attraction` to `tip_attraction` at mid-length (Schlick's bias). "
             "0.5 is linear; more closes the clump nearer the root.",
     .group = "Attraction",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "flatness",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Squashes the cross-section along the flattening axis, which faces the skin where the "
             "centre lies over it.",
     .group = "Cross-section",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "flatness_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Scales each clump's flatness by a random factor between 1 and 1 minus this.",
     .group = "Cross-section",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "enable_opposing_attraction",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Uses `opposing_attraction` as the pull perpendicular to the flattening axis.",
     .group = "Cross-section",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "opposing_attraction",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Replaces `attraction` perpendicular to the flattening axis.",
     .group = "Cross-section",
     .min = -100,
     .max = 100,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "rotation",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Rotates the flattening axis about the centre. It shows only with flatness or "
             "opposing attraction.",
     .group = "Cross-section",
     .min = -1,
     .max = 1,
     .unit = "turns",
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "rotation_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Scales each clump's rotation by a random factor between 1 and 1 minus this.",
     .group = "Cross-section",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "twist",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Winds the strands about the centre from root to tip.",
     .group = "Cross-section",
     .min = -1000,
     .max = 1000,
     .unit = "turns",
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "twist_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Scales each clump's twist by a random factor between 1 and 1 minus this.",
     .group = "Cross-section",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "length_handling",
     .kind = MANE_ENUM,
     .default_json = "\"do_nothing\"",
     .help =
         "With `conform_if_longer`, a strand longer than its centre is cut to the centre's length.",
     .group = "Length",
     .choices = "do_nothing|conform_if_longer",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "obey_weight",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Scales the cut of `conform_if_longer` by the weight, so a strand at weight 0 keeps "
             "its length.",
     .group = "Length",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "maintain_length",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Keeps the length of each segment, apart from the cut of `conform_if_longer`.",
     .group = "Length",
     .stages = MANE_STAGE_EVALUATE},
};

static const mane_operator clumping = {
    MANE_OPERATOR_SIZES,
    .name = "clumping",
    .help = "Pulls each strand towards the centre strand of its clump. Strands join the centre "
            "whose root is nearest at the rest frame. Stack nodes from coarse to fine. Where an "
            "amount of a whole clump is mapped, the clump takes the mean of its strands.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind_clumps,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &clumping);
}

MANE_PLUGIN(register_all);
