/* Simple meshes with UVs. Each is built in the cube [-0.5, 0.5]^3 with y up, then placed. */
#include "math/portable_math.h"
#include "values/geometry.h"

enum { SPHERE, BOX, PLANE, CYLINDER, TORUS };

/* The radius of a torus's tube, across, as a fraction of the whole width. */
#define TUBE_RADIUS 0.125

typedef struct builder {
    vec3 *P;
    int32_t *offsets, *vertices;
    vec2 *uv;
    int32_t face_count, corner_count;
} builder;

static bool start_mesh(mane_call *call, mane_value *mesh, size_t points, size_t quads,
                       size_t triangles, builder *out) {
    size_t corners = 4 * quads + 3 * triangles;
    *out = (builder){.P = add_vec3s(call, mesh, MANE_POINT, "P", points),
                     .offsets = add_ints(call, mesh, MANE_WHOLE, "offsets", quads + triangles + 1),
                     .vertices = add_ints(call, mesh, MANE_WHOLE, "vertices", corners),
                     .uv = mane_add(call, mesh, MANE_CORNER, "uv", MANE_F32, 2, corners)};
    if (!out->P || !out->offsets || !out->vertices || !out->uv) {
        return false;
    }
    out->offsets[0] = 0;
    return true;
}

/* The steps from a grid cell to its corners, counter-clockwise. */
static const int STEP_U[4] = {0, 1, 1, 0};
static const int STEP_V[4] = {0, 0, 1, 1};

/* Where two corners share a point, as at a pole, they become one and the face a triangle. */
static void add_cell(builder *mesh, const int32_t points[4], const vec2 uvs[4]) {
    for (int i = 0; i < 4; i++) {
        if (i > 0 && points[i] == points[i - 1]) {
            mesh->uv[mesh->corner_count - 1].x = (uvs[i - 1].x + uvs[i].x) / 2;
        } else {
            mesh->vertices[mesh->corner_count] = points[i];
            mesh->uv[mesh->corner_count++] = uvs[i];
        }
    }
    mesh->offsets[++mesh->face_count] = mesh->corner_count;
}

static float share(int part, int whole) {
    return (float)part / (float)whole;
}

/* ---- Shapes turned about the up axis --------------------------------------------------------- */

typedef struct lathe {
    int shape;
    int columns, rows; /* of faces */
    int cap_rows;
} lathe;

static lathe plan_lathe(int shape, int segments) {
    int columns = segments < 3 ? 3 : segments;
    /* Even counts put a ring on the sphere's equator, and on the torus's top and bottom. */
    int quarter = (columns + 3) / 4;
    int cap_rows = (columns + 7) / 8;
    int rows = shape == SPHERE  ? 2 * quarter
               : shape == TORUS ? 4 * cap_rows
                                : quarter + 2 * cap_rows;
    return (lathe){shape, columns, rows, cap_rows};
}

/* The radius (x) and height (y) of a ring. */
static vec2 lathe_profile(const lathe *plan, int ring) {
    double t = (double)ring / plan->rows;
    if (plan->shape == SPHERE) {
        sine_cosine angle = portable_sincos_turns(t / 2);
        return (vec2){(float)(angle.sin / 2), (float)(-angle.cos / 2)};
    }
    if (plan->shape == TORUS) {
        sine_cosine angle = portable_sincos_turns(t);
        return (vec2){(float)(0.5 - TUBE_RADIUS * (1 + angle.cos)), (float)(-angle.sin / 2)};
    }
    int from_pole = ring < plan->rows - ring ? ring : plan->rows - ring;
    float height = share(ring - plan->cap_rows, plan->rows - 2 * plan->cap_rows);
    return (vec2){min_float(share(from_pole, plan->cap_rows), 1) / 2,
                  clamp_float(height, 0, 1) - 0.5f};
}

static int32_t lathe_point(const lathe *plan, int column, int ring) {
    if (plan->shape == TORUS) {
        return ring % plan->rows * plan->columns + column % plan->columns;
    }
    if (ring == 0) {
        return 0;
    }
    return 1 + (ring - 1) * plan->columns + (ring < plan->rows ? column % plan->columns : 0);
}

static bool build_lathe(mane_call *call, mane_value *value, lathe plan, builder *mesh) {
    size_t faces = (size_t)plan.columns * (size_t)plan.rows;
    size_t triangles = plan.shape == TORUS ? 0 : 2 * (size_t)plan.columns;
    size_t points = plan.shape == TORUS ? faces : faces - (size_t)plan.columns + 2;
    if (!start_mesh(call, value, points, faces - triangles, triangles, mesh)) {
        return false;
    }
    for (int ring = 0; ring <= plan.rows; ring++) {
        vec2 profile = lathe_profile(&plan, ring);
        for (int column = 0; column < plan.columns; column++) {
            sine_cosine angle = portable_sincos_turns((double)column / plan.columns);
            mesh->P[lathe_point(&plan, column, ring)] =
                (vec3){(float)(-profile.x * angle.sin), profile.y, (float)(-profile.x * angle.cos)};
        }
    }
    for (int cell = 0; cell < (int)faces; cell++) {
        int32_t corners[4];
        vec2 uvs[4];
        for (int i = 0; i < 4; i++) {
            int column = cell % plan.columns + STEP_U[i];
            int ring = cell / plan.columns + STEP_V[i];
            corners[i] = lathe_point(&plan, column, ring);
            uvs[i] = (vec2){share(column, plan.columns), share(ring, plan.rows)};
        }
        add_cell(mesh, corners, uvs);
    }
    return true;
}

/* ---- Shapes made of flat grids --------------------------------------------------------------- */

/* A side of the unit cube: its first corner, and the directions of u and v. The top comes first. */
static const struct side {
    int origin[3], u[3], v[3];
} SIDES[6] = {
    {{0, 1, 1}, {1, 0, 0}, {0, 0, -1}}, {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}},  {{1, 0, 1}, {0, 0, -1}, {0, 1, 0}},
    {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}}, {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}},
};

/* Sides share their edges' points: first the top, then the bottom, then the rings between. */
static int32_t box_point(int n, int x, int y, int z) {
    int layer = (n + 1) * (n + 1);
    if (y == n || y == 0) {
        return (y == n ? 0 : layer) + (n - z) * (n + 1) + x;
    }
    int around = z == 0 || x == n ? x + z : 4 * n - x - z;
    return 2 * layer + (y - 1) * 4 * n + around;
}

/* A plane is the top of a box, lowered to the middle. A box's UVs lay its sides out 3 by 2. */
static bool build_grids(mane_call *call, mane_value *value, bool box, int n, builder *mesh) {
    size_t cells = (size_t)n * (size_t)n;
    size_t points = box ? 6 * cells + 2 : cells + 2 * (size_t)n + 1;
    int sides = box ? 6 : 1;
    if (!start_mesh(call, value, points, (size_t)sides * cells, 0, mesh)) {
        return false;
    }
    for (int face = 0; face < sides * n * n; face++) {
        int s = face / (n * n);
        int32_t corners[4];
        vec2 uvs[4];
        for (int i = 0; i < 4; i++) {
            int u = face % n + STEP_U[i];
            int v = face / n % n + STEP_V[i];
            int at[3];
            for (int axis = 0; axis < 3; axis++) {
                at[axis] = SIDES[s].origin[axis] * n + SIDES[s].u[axis] * u + SIDES[s].v[axis] * v;
            }
            corners[i] = box_point(n, at[0], at[1], at[2]);
            mesh->P[corners[i]] =
                (vec3){share(2 * at[0] - n, 2 * n), box ? share(2 * at[1] - n, 2 * n) : 0,
                       share(2 * at[2] - n, 2 * n)};
            uvs[i] = box ? (vec2){share(s % 3 * n + u, 3 * n), share(s / 3 * n + v, 2 * n)}
                         : (vec2){share(u, n), share(v, n)};
        }
        add_cell(mesh, corners, uvs);
    }
    return true;
}

/* ---- The operator ---------------------------------------------------------------------------- */

static bool evaluate(mane_call *call) {
    int shape = mane_param_int(call, "shape");
    int segments = mane_param_int(call, "segments");
    mane_value *value = mane_create(call, MANE_MESH);
    builder mesh;
    if (!(shape == BOX || shape == PLANE
              ? build_grids(call, value, shape == BOX, segments, &mesh)
              : build_lathe(call, value, plan_lathe(shape, segments), &mesh))) {
        return false;
    }
    vec3 size = param_vec3(call, "size");
    vec3 center = param_vec3(call, "center");
    size_t count = array_count(call, value, MANE_POINT, "P");
    for (size_t i = 0; i < count; i++) {
        vec3 p = mesh.P[i];
        p = call->scene->up == MANE_AXIS_Z ? (vec3){p.x, -p.z, p.y} : p;
        mesh.P[i] = vec3_add(center, (vec3){p.x * size.x, p.y * size.y, p.z * size.z});
    }
    return set_mesh_matrix(call, value, &MATRIX_IDENTITY) && mane_output(call, "mesh", value);
}

static const mane_port OUTPUTS[] = {
    {.name = "mesh", .type = MANE_MESH, .help = "The shape, with UVs."},
};

static const mane_param PARAMS[] = {
    {.name = "shape",
     .kind = MANE_ENUM,
     .default_json = "\"sphere\"",
     .choices = "sphere|box|plane|cylinder|torus",
     .help = "A plane faces up; the round shapes stand on the up axis."},
    {.name = "size",
     .kind = MANE_VEC3,
     .default_json = "[10, 10, 10]",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_UNIFORM,
     .help = "The full extent along each axis. A torus has a round tube when its height is a "
             "quarter of its width."},
    {.name = "center",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .help = "The middle of the shape."},
    {.name = "segments",
     .kind = MANE_INT,
     .default_json = "32",
     .min = 1,
     .max = 8192,
     .help = "Faces along each side of a box or plane, or around a round shape (at least 3)."},
};

static const mane_operator PRIMITIVE = {
    MANE_OPERATOR_SIZES,
    .name = "primitive",
    .help = "Makes a sphere, box, plane, cylinder or torus.",
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &PRIMITIVE);
}

MANE_PLUGIN(register_all);
