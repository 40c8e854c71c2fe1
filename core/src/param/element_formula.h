/* What the engine does with an expression that reads attributes: it checks the grammar and the
 * settings, and puts the settings in the key. */
#ifndef MANE_PARAM_ELEMENT_FORMULA_H
#define MANE_PARAM_ELEMENT_FORMULA_H

#include "param/formula.h"

typedef struct element_survey {
    const element_formula *formula; /* NULL after a problem */
    bool reads_attributes;
    bool gives_vector;
} element_survey;

element_survey element_formula_parse(arena *memory, const cJSON *source, const param_scope *scope,
                                     problems *found);

/* Where the text next mentions a setting, from `at` on, and which; or NULL. */
const char *find_mention(const element_formula *self, const char *at, size_t *setting);

/* Multiplies a length of the scene into the units of the formula's file. */
double element_length_scale(const element_formula *self);

void element_formula_hash(hasher *key, const element_formula *self, double frame);

#endif
