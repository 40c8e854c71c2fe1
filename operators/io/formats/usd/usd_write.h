#ifndef MANE_FORMATS_USD_WRITE_H
#define MANE_FORMATS_USD_WRITE_H

#include "usd/layer.h"
#include "write/write.h"

/* All but the prim's type and tokens. */
usd_prim describe_layer(const target *file, const char *name);

/* USD's word for one of BASIS_*. */
const char *usd_basis_name(int basis);

#endif
