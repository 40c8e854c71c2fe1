#include "strands/mirror.h"

bool bind_mirror(mane_call *call, mane_value *binding, const mane_value *curves) {
    int32_t *mirrored = add_ints(call, binding, MANE_WHOLE, "mirrored", 1);
    if (mirrored) {
        *mirrored = is_mirrored(call, mane_referred(call, curves, "mesh"));
    }
    return mirrored != NULL;
}

bool undo_mirror(mane_call *call, strand_pass *pass) {
    const int32_t *at_rest = array_data(call, mane_binding(call), MANE_WHOLE, "mirrored");
    return *at_rest == is_mirrored(call, pass->curves.mesh) || reflect_pass(call, pass);
}

bool reflect_pass(mane_call *call, strand_pass *pass) {
    curves_view *curves = &pass->curves;
    pass->reflected = true;
    if (!curves->root_frame) {
        return true;
    }
    quat *frames = mane_scratch(call, curves->curve_count, sizeof *frames);
    /* Negating the scene's x and the frame's own y amounts to half a turn about each. */
    for (size_t i = 0; frames && i < curves->curve_count; i++) {
        frames[i] =
            quat_mul((quat){1, 0, 0, 0}, quat_mul(curves->root_frame[i], (quat){0, 1, 0, 0}));
    }
    curves->root_frame = frames;
    return frames != NULL;
}
