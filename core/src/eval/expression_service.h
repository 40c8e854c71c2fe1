#ifndef MANE_EVAL_EXPRESSION_SERVICE_H
#define MANE_EVAL_EXPRESSION_SERVICE_H

#include "expression/service.h"

extern const expression_service expressions_service;

#endif
