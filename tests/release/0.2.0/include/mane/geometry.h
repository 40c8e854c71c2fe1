/* The built-in port types, for authors of operators. They are registered by the `geometry` plugin;
 * the engine itself knows nothing of them.
 *
 * Points are float32 in scene space. An operator hands on the attributes it does not know.
 * Brackets mark what may be absent.
 *
 * mesh    whole   offsets i32        face f has the corners [offsets[f], offsets[f + 1])
 *                 vertices i32       each corner's point; counter-clockwise seen from outside
 *                 [matrix f32]       16 numbers by column, from the mesh's own space to the scene's
 *         point   P f32x3
 *         corner  [uv f32x2]
 *         face    any
 *
 * roots   point   P f32x3, id i32, [root_frame f32x4], [root_uv f32x2]
 *         refers  [mesh]             the surface that the roots lie on
 *
 * curves  whole   offsets i32        strand s has the points [offsets[s], offsets[s + 1])
 *                 [cut_count i32]    the cuts so far; nothing blends samples whose counts differ
 *         point   P f32x3            from root to tip
 *                 [width f32]        a diameter
 *                 [velocity f32x3]   per second
 *         curve   [id i32], [root_frame f32x4], [root_uv f32x2], [part i32]
 *         refers  [mesh]             the surface that the strands grow on
 *
 * Roots and curves that were bound to a `rest_mesh` also say where each root lies on that mesh:
 *         whole   [rest_matrix f32]  that mesh's matrix
 *         a root  [rest_root f32x3], [rest_root_frame f32x4]
 *
 * The `P` of curves can be computed in tiles (see plugin.h), with a strand in each row.
 *
 * force   Any data, and a type that has "force" as its base and offers mane_force.
 *
 * Mane's own sources give curves every attribute above but `velocity` and `part`. A root frame is a
 * unit quaternion (x, y, z, w) that turns with the skin; its z axis is the skin's normal. */
#ifndef MANE_GEOMETRY_H
#define MANE_GEOMETRY_H

#include "mane/plugin.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MANE_MESH "mesh"
#define MANE_ROOTS "roots"
#define MANE_CURVES "curves"
#define MANE_FORCE "force"

#define MANE_POINT "point"
#define MANE_CURVE "curve"
#define MANE_FACE "face"
#define MANE_CORNER "corner"

/* Every float of these types must be finite. An operator that has seen an array to be so may spare
 * it a second pass through memory with mane_mark_checked() and this stamp. */
#define MANE_STAMP_FINITE ((uint64_t)1 << 32)

#define MANE_AMOUNTS_INTERFACE "mane.amounts"
#define MANE_AMOUNTS_REVISION 1

typedef struct mane_amounts_interface {
    const float *(*read)(mane_call *call, const mane_value *geometry, const char *name,
                         const char *domain);
} mane_amounts_interface;

/* A parameter with MANE_PARAM_MAPPED, at each MANE_POINT of a mesh, roots or curves, or at each
 * MANE_CURVE: its value times its channel, curve and expression, kept within its range.
 * In scratch memory; NULL after a failure. [the callback's own thread] */
static inline const float *mane_amounts(mane_call *call, const mane_value *geometry,
                                        const char *name, const char *domain) {
    const mane_amounts_interface *amounts = (const mane_amounts_interface *)mane_interface_of(
        call, geometry, MANE_AMOUNTS_INTERFACE, MANE_AMOUNTS_REVISION);
    if (!amounts) {
        mane_fail(call, "\"%s\" needs a mesh, roots or curves, and a Mane that has maps", name);
        return NULL;
    }
    return amounts->read(call, geometry, name, domain);
}

#define MANE_FORCE_INTERFACE "mane.force"
#define MANE_FORCE_REVISION 1

/* Points at which a force is wanted, in scene units and seconds. A force adds to either result or
 * to both; the caller has zeroed them. */
typedef struct mane_force_samples {
    size_t struct_size;
    size_t count;
    double seconds; /* since the scene's first frame */
    const float (*position)[3];
    const float (*velocity)[3];
    float (*acceleration)[3]; /* acts whatever the strand's mass and direction */
    float (*air_velocity)[3]; /* acts as drag across the strand */
} mane_force_samples;

typedef struct mane_force {
    /* Each sample's result depends on that sample alone. Use `call` only to read values.
     * [any thread, concurrently] */
    void (*sample)(const mane_call *call, const mane_value *force,
                   const mane_force_samples *samples);
} mane_force;

#ifdef __cplusplus
}
#endif

#endif
