/* Reuses what `bind` computed at the rest frame for as long as its sources stay the same. Most
 * attributes never change during a shot, so most frames only compute positions.
 *
 * A rest cache is a record of results, often the binding itself. For each input, numbered from 0,
 * it refers to a record of the source arrays as they were at rest. A NULL cache holds nothing. */
#ifndef MANE_VALUES_REST_CACHE_H
#define MANE_VALUES_REST_CACHE_H

#include "values/geometry.h"

/* A record of all the value's arrays but `P`, which is large and nearly always moves. */
const mane_value *arrays_but_points(mane_call *call, const mane_value *value);

/* Keeps `sources` in the cache. False when that is NULL, as after a failure. */
bool keep_rest_sources(mane_call *call, mane_value *cache, size_t input, const mane_value *sources);

/* Whether `now` equals the source of that domain and name, or both are absent. */
bool unchanged_since_rest(const mane_call *call, const mane_value *cache, size_t input,
                          const char *domain, const char *name, const mane_array *now);

/* For a result with one source, in input 0 and of the same domain and name: the cached result, or
 * NULL when the source has changed. */
const mane_array *rest_result(const mane_call *call, const mane_value *cache, const char *domain,
                              const char *name, const mane_array *now);

/* For a value that had to be computed in full: replaces each array that equals the one in `rest`
 * with that one, which saves memory and lets later nodes compare pointers instead of bytes. */
bool share_unchanged(mane_call *call, mane_value *value, const mane_value *rest);

#endif
