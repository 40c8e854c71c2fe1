/* The legend of a colour ramp. */
#ifndef MANE_PREVIEW_LEGEND_H
#define MANE_PREVIEW_LEGEND_H

#include "image.h"
#include "paint.h"

/* Draws the ramp in the bottom left corner, with the values at its ends. */
void draw_legend(const image *picture, paint_range range);

#endif
