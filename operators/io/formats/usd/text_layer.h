#ifndef MANE_FORMATS_USD_TEXT_LAYER_H
#define MANE_FORMATS_USD_TEXT_LAYER_H

#include "usd/layer.h"
#include "write/output.h"

/* Writes .usda, and needs no OpenUSD. */
extern const usd_layer_writer usd_text_layer;

/* The layer's settings, and its prim up to the opening brace. */
void begin_usda(output *out, const usd_prim *prim);

#endif
