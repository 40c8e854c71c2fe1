#ifndef MANE_EVAL_PROVIDED_SERVICE_H
#define MANE_EVAL_PROVIDED_SERVICE_H

#include "input_service.h"

extern const input_service provided_service;

#endif
