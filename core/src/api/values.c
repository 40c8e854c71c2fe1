#include "mane/mane.h"
#include "value/value.h"

const void *mane_value_interface(const mane_value *value, const char *name, uint32_t revision) {
    return value_interface(value, name, revision);
}
