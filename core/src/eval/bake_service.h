/* The service through which operators read bakes. */
#ifndef MANE_EVAL_BAKE_SERVICE_H
#define MANE_EVAL_BAKE_SERVICE_H

#include "mane/plugin.h"

extern const mane_bake_service bake_service;

#endif
