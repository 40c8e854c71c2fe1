#ifndef MANE_FORMATS_USD_TEXT_LAYER_H
#define MANE_FORMATS_USD_TEXT_LAYER_H

#include "usd/layer.h"

/* Writes .usda, and needs no OpenUSD. */
extern const usd_layer_writer usd_text_layer;

#endif
