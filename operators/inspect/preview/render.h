/* Draws a stage. */
#ifndef MANE_PREVIEW_RENDER_H
#define MANE_PREVIEW_RENDER_H

#include "camera.h"
#include "image.h"

/* The image is in scratch memory, and its bytes do not depend on the thread count. */
bool render(mane_call *call, const stage *set, const camera *view, image *out);

#endif
