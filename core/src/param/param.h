/* The value of one parameter of one node: parsing it, and reading it at a frame. */
#ifndef MANE_PARAM_PARAM_H
#define MANE_PARAM_PARAM_H

#include "mane/plugin.h"
#include "param/guard.h"
#include "param/json.h"
#include "util/hash.h"

#include <glob.h>

/* Frames further from 0 are refused: a simulation has to step all the way there. */
#define FRAME_LIMIT 1e6

typedef enum interpolation {
    INTERPOLATE_LINEAR,
    INTERPOLATE_SMOOTH,
    INTERPOLATE_STEP
} interpolation;

typedef struct keyframe {
    double frame;
    double numbers[3];
} keyframe;

typedef struct formula formula;
typedef struct param_scope param_scope;

typedef struct element_formula element_formula;

/* What multiplies an amount: see maps.h. */
typedef struct param_map {
    const char *channel;
    mane_ramp curve;
    const element_formula *computed; /* or NULL */
} param_map;

typedef struct param_value {
    bool is_set;
    double numbers[3];  /* a bool, number or vec3, or an enum's index */
    const char *string; /* never NULL; of a path, what the graph says, with variables expanded */
    mane_ramp ramp;
    const keyframe *keys; /* at least two, in order; or NULL */
    size_t key_count;
    interpolation between_keys;
    const formula *formula;             /* an expression that changes with the frame, or NULL */
    const param_map *map;               /* or NULL */
    const element_formula *on_elements; /* of a MANE_PARAM_EXPRESSION */
    const char *folder;                 /* what a path is relative to */
    const char *from_graph;             /* an input path as the graph would spell it, for keys */
    bool is_sequence;                   /* a path with #### */
    bool is_output;
} param_value;

/* Reads `item` into `value`, or reports why not. See param_parse.c. */
bool param_parse(arena *memory, const mane_param *param, const cJSON *item, param_value *value,
                 problems *found);

/* The same for a value that may be an expression, or in other units than the scene's. */
bool param_parse_in(const param_scope *scope, arena *memory, const mane_param *param,
                    const cJSON *item, param_value *value, problems *found);

bool param_is_animated(const param_value *value);

/* The ends of its range, which are finite. */
double param_least(const mane_param *param);
double param_most(const mane_param *param);

/* NULL if the parameter can have these numbers, or else what follows its name in a message, to
 * free. Keys are checked when they are parsed, but a formula has to be checked at each frame. */
char *param_fault(const mane_param *param, const double numbers[3]);

/* Whether the guard allows each environment variable that a path names. */
bool param_check_variables(guard host, const cJSON *item, problems *found);

bool param_parse_default(arena *memory, const mane_param *param, param_value *value, text *why_not);

/* Converts a default to the scene's units and up axis. */
void param_fit_default(const mane_param *param, const mane_scene *scene, param_value *value);

void param_numbers_at(const mane_param *param, const param_value *value, double frame,
                      double numbers[3]);

/* The path to open at that frame, to free. */
char *param_path_at(const param_value *value, double frame);

/* The files that `####` can stand for, and perhaps others like them. Call globfree() after. */
void param_find_sequence(const param_value *value, glob_t *found);

/* What a path parameter does with its file. */
static inline mane_access param_access(const mane_param *param) {
    return param->flags & MANE_PARAM_OUTPUT   ? MANE_ACCESS_WRITE
           : param->flags & MANE_PARAM_SCRIPT ? MANE_ACCESS_RUN
                                              : MANE_ACCESS_READ;
}

/* Whether, at that frame, it is what the constant `other` is. */
bool param_equals(const mane_param *param, const param_value *value, double frame,
                  const param_value *other);

/* Adds what the value is at that frame. */
void param_hash(hasher *key, const mane_param *param, const param_value *value, double frame);

/* Whether a port or parameter with these `stages` is read in one of the stages of `mask`. */
static inline bool read_in(uint32_t stages, uint32_t mask) {
    return stages == 0 || (stages & mask) != 0;
}

#endif
