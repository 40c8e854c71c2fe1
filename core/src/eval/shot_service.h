/* The service that tells operators about the shot as a whole. */
#ifndef MANE_EVAL_SHOT_SERVICE_H
#define MANE_EVAL_SHOT_SERVICE_H

#include "mane/plugin.h"

extern const mane_shot_service shot_service;

#endif
