/* A long array of equal elements, in the memory of a short one: a few pages are mapped over and
 * over at consecutive addresses. */
#ifndef MANE_VALUE_REPEATED_H
#define MANE_VALUE_REPEATED_H

#include "value/value.h"

/* Whether that saves memory. */
bool is_worth_repeating(const mane_array *element, size_t count);

/* NULL when there is no memory for it. */
array *repeated_array_create(const mane_array *element, size_t count);
void repeated_array_free(array *held);

void fill_with_element(void *data, const mane_array *element, size_t count);

#endif
