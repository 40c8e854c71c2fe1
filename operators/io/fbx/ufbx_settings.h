/* Comes before ufbx.c: leaves out what Mane does not use, and gives it the portable functions, so
 * that a pose has the same bytes on every machine. */
#ifndef MANE_FBX_UFBX_SETTINGS_H
#define MANE_FBX_UFBX_SETTINGS_H

#include "math/portable_math.h"

#include <math.h>

#define UFBX_NO_ANIMATION_BAKING
#define UFBX_NO_FORMAT_OBJ
#define UFBX_NO_GEOMETRY_CACHE
#define UFBX_NO_INDEX_GENERATION
#define UFBX_NO_SKINNING_EVALUATION
#define UFBX_NO_SUBDIVISION
#define UFBX_NO_TESSELLATION
#define UFBX_NO_TRIANGULATION

#define UFBX_EXTERNAL_MATH
#define UFBX_NO_EXTERNAL_DEFINES

#define ufbx_ceil ceil
#define ufbx_copysign copysign
#define ufbx_fabs fabs
#define ufbx_floor floor
#define ufbx_fmax fmax
#define ufbx_fmin fmin
#define ufbx_isnan isnan
#define ufbx_nextafter nextafter
#define ufbx_rint rint
#define ufbx_sqrt sqrt

#define ufbx_sin(x) (portable_sincos_turns((x) / (2 * PI)).sin)
#define ufbx_cos(x) (portable_sincos_turns((x) / (2 * PI)).cos)
#define ufbx_tan(x) (ufbx_sin(x) / ufbx_cos(x))
#define ufbx_acos portable_acos
#define ufbx_asin(x) (PI / 2 - portable_acos(x))
#define ufbx_atan(x) portable_atan2(x, 1)
#define ufbx_atan2 portable_atan2
#define ufbx_pow portable_pow

#endif
