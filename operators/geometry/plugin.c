#include "geometry/tiles.h"
#include "geometry/types.h"

static void load_strands(const mane_tile_rows *rows, const mane_array *points, float *tile) {
    KERNEL_OF_WIDTH(rows->lanes, load_tile)(rows, points, tile);
}

static bool finish_strands(const mane_tile_rows *rows, float *tile) {
    return KERNEL_OF_WIDTH(rows->lanes, finish_tile)(rows, tile);
}

static void store_strands(const mane_tile_rows *rows, const float *tile, float *points,
                          size_t count) {
    KERNEL_OF_WIDTH(rows->lanes, store_tile)(rows, tile, points, count);
}

static const mane_tiling strand_tiling = {
    MANE_POINT, "P", 3, "offsets", MANE_STAMP_FINITE, load_strands, finish_strands, store_strands};

static const mane_amounts_interface amounts = {read_amounts};

static const mane_interface point_interfaces[] = {
    {MANE_AMOUNTS_INTERFACE, MANE_AMOUNTS_REVISION, &amounts}};

static const mane_interface curves_interfaces[] = {
    {MANE_AMOUNTS_INTERFACE, MANE_AMOUNTS_REVISION, &amounts},
    {MANE_TILING_INTERFACE, MANE_TILING_REVISION, &strand_tiling}};

static bool validate_force(mane_call *call, const mane_value *force) {
    return mane_interface_of(call, force, MANE_FORCE_INTERFACE, MANE_FORCE_REVISION) ||
           mane_fail(call, "a force's type must offer the interface " MANE_FORCE_INTERFACE);
}

static const mane_type types[] = {
    {sizeof(mane_type), MANE_MESH, "Polygons.", .interfaces = point_interfaces,
     .interface_count = MANE_COUNT(point_interfaces), .validate = validate_mesh,
     .interpolate = interpolate_geometry},
    {sizeof(mane_type), MANE_ROOTS, "Points on a surface, from which strands grow.",
     .interfaces = point_interfaces, .interface_count = MANE_COUNT(point_interfaces),
     .validate = validate_roots, .interpolate = interpolate_geometry},
    {sizeof(mane_type), MANE_CURVES, "Strands.", .interfaces = curves_interfaces,
     .interface_count = MANE_COUNT(curves_interfaces), .validate = validate_curves,
     .interpolate = interpolate_geometry},
    {sizeof(mane_type), MANE_FORCE, "A field that acts on a simulation.",
     .validate = validate_force},
};

static bool register_types(mane_registrar *registrar) {
    for (size_t i = 0; i < MANE_COUNT(types); i++) {
        if (!registrar->add_type(registrar, &types[i])) {
            return false;
        }
    }
    return true;
}

MANE_PLUGIN(register_types);
