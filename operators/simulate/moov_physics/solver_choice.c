/* XPBD with sweeps of length h has a stiffness of its own, in series with the material's. A strand
 * of n segments of length l then bends as if EI/μ were at most l⁴/h², and its weight stretches it
 * by g h² n / l at the root. Where that is more than hair may stretch, XPBD neither keeps the
 * length nor comes to rest. The direct solver then stands in, with the same softened bending.
 * It also does for spans on edges, which need the whole strand to answer within one solve. */
#include "solver_choice.h"

#include "pairs/coupling.h"
#include "strands/strands.h"

/* The stand-in takes this share of the substeps, but no fewer than the direct solver needs. */
#define STAND_IN_SHARE 5
#define DIRECT_SUBSTEPS 10
/* In cm. A shorter strand is as good as a point. */
#define LEAST_STRAND 0.01f

/* The finest of the strands as the simulation began, in cm. */
typedef struct fineness {
    float segments_per_segment_length; /* n / l */
    float segment_length;
} fineness;

static fineness measure_fineness(const simulation *sim) {
    fineness finest = {0, INFINITY};
    for (size_t curve = 0; curve < sim->hair.curve_count; curve++) {
        float length = strand_length(&sim->hair, curve) * sim->settings.to_cm;
        float segments = (float)curve_point_count(&sim->hair, curve) - 1;
        if (length > LEAST_STRAND) {
            finest.segments_per_segment_length =
                max_float(finest.segments_per_segment_length, segments * segments / length);
            finest.segment_length = min_float(finest.segment_length, length / segments);
        }
    }
    return finest;
}

/* In 1/s², as measured on cantilevers: each further iteration adds 2.5 times the first. */
static float sweep_stiffness(const solver_settings *solver) {
    return (2.5f * (float)solver->iterations - 1.5f) / (solver->h * solver->h);
}

static void warn_if_too_soft(const simulation *sim, fineness finest) {
    const material_settings *material = &sim->settings.material;
    float squared = finest.segment_length * finest.segment_length;
    float reached = squared * squared * sweep_stiffness(&sim->settings.solver);
    if (reached < HAIR_BENDING * material->bending.value / material->mass.value) {
        mane_report(sim->call, MANE_WARNING,
                    "the iterative solver reaches less than half of this bending stiffness on "
                    "segments as short as %.2g cm; turn on direct_rod_solve, with 10 substeps",
                    finest.segment_length);
    }
}

static void stand_in_directly(simulation *sim) {
    solver_settings *solver = &sim->settings.solver;
    int32_t substeps = solver->substeps;
    solver->sweep_stiffness = sweep_stiffness(solver);
    /* Contact between strands is iterated, and would lose by fewer substeps. */
    if (!strands_interact(sim) && substeps > DIRECT_SUBSTEPS) {
        int32_t share = substeps / STAND_IN_SHARE;
        substeps = share > DIRECT_SUBSTEPS ? share : DIRECT_SUBSTEPS;
        solver->iterations = 1;
    }
    set_substeps(solver, true, substeps);
}

bool choose_solver(simulation *sim, const mane_value *before, mane_value *state) {
    fineness *finest = mane_add(sim->call, state, MANE_WHOLE, "fineness", MANE_F32, 2, 1);
    if (!finest) {
        return false;
    }
    *finest = before ? *(const fineness *)array_data(sim->call, before, MANE_WHOLE, "fineness")
                     : measure_fineness(sim);
    const solver_settings *solver = &sim->settings.solver;
    if (!solver->direct) {
        warn_if_too_soft(sim, *finest);
        float strain = STANDARD_GRAVITY * solver->h * solver->h *
                       finest->segments_per_segment_length / (float)solver->iterations;
        if (strain > STRAIN_LIMIT || sim->settings.meshes.segments) {
            stand_in_directly(sim);
        }
    }
    return true;
}
