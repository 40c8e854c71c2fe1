/* The data types that hosts (mane.h) and plugins (plugin.h) share.
 *
 * Everything here is part of the ABI. Structs only grow at their end, and enums only gain values.
 * Strings are UTF-8 and end in a zero byte. */
#ifndef MANE_BASE_H
#define MANE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MANE_VISIBLE __attribute__((visibility("default")))
#define MANE_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MANE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Values ---------------------------------------------------------------------------------- */

/* A type name, named arrays on named domains, and named references to other values. Immutable
 * once the callback that made it has returned, and then safe to read from any thread. */
typedef struct mane_value mane_value;

typedef enum mane_scalar { MANE_F32, MANE_I32, MANE_F64, MANE_I64, MANE_U8 } mane_scalar;

/* `count` elements of `components` scalars each, packed. `data` is aligned to MANE_ALIGNMENT and
 * is followed by as many readable bytes, so a vector load may run past the last element. */
typedef struct mane_array {
    const void *data;
    size_t count;
    uint32_t components;
    mane_scalar scalar;
} mane_array;

#define MANE_ALIGNMENT 64
#define MANE_MAX_ELEMENTS INT32_MAX

/* The domain of arrays that describe a value as a whole. They may have any length; the arrays on
 * any other domain all have the same `count`. */
#define MANE_WHOLE ""

typedef struct mane_attribute {
    const char *domain;
    const char *name;
    const mane_array *array;
} mane_attribute;

static inline size_t mane_scalar_size(mane_scalar scalar) {
    if (scalar == MANE_U8) {
        return 1;
    }
    return scalar == MANE_F64 || scalar == MANE_I64 ? 8 : 4;
}

static inline size_t mane_element_size(const mane_array *array) {
    return array->components * mane_scalar_size(array->scalar);
}

/* Receives a stream of bytes. Returning false stops the stream. */
typedef bool mane_write_fn(void *user, const void *bytes, size_t size);

/* ---- Scene ----------------------------------------------------------------------------------- */

typedef enum mane_axis { MANE_AXIS_X, MANE_AXIS_Y, MANE_AXIS_Z } mane_axis;

/* The settings that results may depend on. The last frame is not among them, so that extending a
 * shot keeps its cache. Frame f is at (f - first_frame) / fps seconds. */
typedef struct mane_scene {
    size_t struct_size;
    double fps;
    double first_frame;
    double rest_frame;
    double density;      /* see MANE_OPERATOR_DECLARES_DENSITY */
    double units_per_cm; /* 1 in a cm scene, 0.01 in a metre scene */
    const char *units;   /* "cm", "mm", "m" or "in" */
    mane_axis up;
    uint32_t reserved; /* zero; padding here would hide a later field from `struct_size` */
} mane_scene;

/* A user's hand in a live simulation. */
typedef struct mane_hand {
    size_t struct_size;
    double from[3]; /* where it took hold; another place here is another hold */
    double to[3];   /* where it is now */
    double radius;  /* of what it took hold of */
} mane_hand;

/* ---- Messages -------------------------------------------------------------------------------- */

typedef enum mane_level {
    MANE_NOTE,
    MANE_WARNING,
    MANE_CHECK_FAILED /* a finding: the run goes on, and ends as a failed check */
} mane_level;

/* ---- Ports and parameters -------------------------------------------------------------------- */

/* The stages that read an input or a parameter; 0 stands for all. What a stage does not read is
 * left out of its key, so changing it does not recompute that stage. Reading it there is an error.
 */
enum { MANE_STAGE_BIND = 1 << 0, MANE_STAGE_STEP = 1 << 1, MANE_STAGE_EVALUATE = 1 << 2 };

enum {
    MANE_PORT_OPTIONAL = 1 << 0, /* the input may be left unwired */
    MANE_PORT_LIST = 1 << 1,     /* the input takes any number of links */
    MANE_PORT_TILED = 1 << 2,    /* `bind` and `evaluate` take a pending value: see plugin.h */
    MANE_PORT_MAPPED = 1 << 3    /* if wired, amounts' expressions read it and not the first */
};

typedef struct mane_port {
    const char *name;
    const char *label; /* NULL: derived from the name */
    /* A type's name, or for an input several joined by '|', or "*" for any. NULL on an output
     * gives it the type of the input that `passes` names. */
    const char *type;
    const char *help;
    const char *passes; /* outputs: the input handed on when the node is bypassed, or NULL */
    uint32_t flags;     /* inputs: MANE_PORT_* */
    uint32_t stages;    /* inputs: MANE_STAGE_* */
} mane_port;

typedef enum mane_kind {
    MANE_BOOL,
    MANE_INT,
    MANE_FLOAT,
    MANE_VEC3,
    MANE_STRING,
    MANE_PATH,
    MANE_ENUM,
    MANE_RAMP,
    MANE_CHANNEL, /* an attribute's name */
    MANE_JSON     /* any JSON value, read as compact text */
} mane_kind;

enum {
    MANE_PARAM_REQUIRED = 1 << 0,   /* a graph must set it */
    MANE_PARAM_OUTPUT = 1 << 1,     /* a path that is written; any other path is read */
    MANE_PARAM_UNIFORM = 1 << 2,    /* a vec3 that also takes one number for all three */
    MANE_PARAM_Y_UP = 1 << 3,       /* a vec3 whose default is turned to the scene's up axis */
    MANE_PARAM_ABOVE_MIN = 1 << 4,  /* `min` itself is out of range */
    MANE_PARAM_CONSTANT = 1 << 5,   /* cannot be keyed */
    MANE_PARAM_UNHASHED = 1 << 6,   /* a path whose file `declare` accounts for itself */
    MANE_PARAM_SCRIPT = 1 << 7,     /* it names code to run, which a host may refuse */
    MANE_PARAM_PLACE = 1 << 8,      /* in scene units without a `cm_power`, so presets convert it */
    MANE_PARAM_MAPPED = 1 << 9,     /* a float that may differ across the first input: an amount */
    MANE_PARAM_RAMPED = 1 << 10,    /* an amount that may also differ from root to tip */
    MANE_PARAM_EXPRESSION = 1 << 11 /* a string that Mane's own operator runs on each element */
};

typedef struct mane_param {
    const char *name;
    mane_kind kind;
    /* The default as a graph would write it, such as "0.5", "[0, 1, 0]" or "\"smooth\"". With
     * NULL the parameter is unset until a graph sets it, and reads as zero or empty. */
    const char *default_json;
    const char *help;
    const char *label;   /* NULL: derived from the name */
    const char *group;   /* the heading it is listed under, or NULL */
    double min, max;     /* in scene units, for each component; both 0: unbounded */
    const char *unit;    /* of the default, for people: "cm/s²" */
    int32_t cm_power;    /* the default is in cm to this power, and is converted to scene units */
    const char *choices; /* enums: the names, joined by '|' */
    uint32_t flags;      /* MANE_PARAM_* */
    uint32_t stages;     /* MANE_STAGE_* */
} mane_param;

/* ---- Operators ------------------------------------------------------------------------------- */

typedef struct mane_call mane_call;

enum {
    /* It calls mane_need_density() where it uses the scene's density, and sees 1 elsewhere, so its
     * results stay cached in a preview. Without this flag the density is in all of its keys. */
    MANE_OPERATOR_DECLARES_DENSITY = 1 << 0,
    /* It is a simulation only where it calls mane_need_state(). Elsewhere `step` is never run. */
    MANE_OPERATOR_DECLARES_STATE = 1 << 1
};

/* The stages are described in plugin.h. Each returns false after mane_fail(), or after a host
 * function failed. */
typedef struct mane_operator {
    size_t struct_size, port_size, param_size; /* MANE_OPERATOR_SIZES */
    const char *name;
    /* 0 counts as 1. Register each version that graphs may name: a default or a behaviour changes
     * only in a new one. */
    uint32_t version;
    const char *label; /* NULL: derived from the name */
    const char *help;
    const mane_port *inputs;
    size_t input_count;
    const mane_port *outputs;
    size_t output_count;
    const mane_param *params;
    size_t param_count;
    void *user_data; /* handed to every callback in mane_call */

    /* [any thread, concurrently, also for one node] */
    bool (*declare)(mane_call *call);
    bool (*bind)(mane_call *call);
    bool (*step)(mane_call *call);
    bool (*evaluate)(mane_call *call);

    /* Sinks. [any thread, one call at a time for each node] */
    bool (*begin)(mane_call *call, void **sink);
    bool (*frame)(mane_call *call, void *sink);
    bool (*end)(mane_call *call, void *sink, bool complete);

    uint64_t flags; /* MANE_OPERATOR_* */

    bool (*edit)(mane_call *call); /* [any thread] */
} mane_operator;

#define MANE_OPERATOR_SIZES                                                                        \
    .struct_size = sizeof(mane_operator), .port_size = sizeof(mane_port),                          \
    .param_size = sizeof(mane_param)
#define MANE_INPUTS(array) .inputs = (array), .input_count = MANE_COUNT(array)
#define MANE_OUTPUTS(array) .outputs = (array), .output_count = MANE_COUNT(array)
#define MANE_PARAMS(array) .params = (array), .param_count = MANE_COUNT(array)

#ifdef __cplusplus
}
#endif

#endif
