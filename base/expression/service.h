/* What the engine tells the operators that run expressions on each element. It is private: the two
 * are built together. */
#ifndef MANE_EXPRESSION_SERVICE_H
#define MANE_EXPRESSION_SERVICE_H

#include "expression/expression.h"

#define EXPRESSION_SERVICE "mane.private.expressions"

/* The operator of the nodes that the engine adds, one for each amount that has such an expression.
 * No graph can name it. */
#define AMOUNT_OPERATOR "amount_expression"

struct mane_call;

/* Of a setting that differs from place to place: its factors and range, in the scene's units. */
typedef struct expression_maps {
    double value;
    const struct expression_context *computed; /* or NULL */
    const char *channel;                       /* or "" */
    const float (*curve)[2];
    size_t curve_count; /* 1 when it is flat */
    bool is_ramped;
    double least, most;
    int length_power;
} expression_maps;

typedef struct expression_setting {
    expression_name name;
    double value[3];
    const expression_maps *maps; /* in place of `value`; or NULL */
} expression_setting;

/* All but `subject` is in the call's key. */
typedef struct expression_context {
    const char *text;
    const char *subject;                /* the parameter that the graph wrote it in */
    const expression_setting *settings; /* those that it mentions, at this frame */
    size_t setting_count;
    bool is_animated;    /* one of them is */
    bool reads_channels; /* one of them has a channel, which is read on each frame */
    double length_scale; /* takes a length of the scene to the units of its file */
} expression_context;

typedef enum knowledge { NOT_INSPECTING, KNOWS_SOME, KNOWS_ALL } knowledge;

typedef struct expression_service {
    /* Of a parameter with MANE_PARAM_EXPRESSION. */
    expression_context (*context)(struct mane_call *call, const char *param);
    /* In the `declare` of an inspection, lists the texts of the parameters upstream, since any may
     * name an attribute. A file or another party's operator may add others. */
    knowledge (*texts_upstream)(struct mane_call *call, const char *const **texts, size_t *count);
    /* Whether the first input has that type. `declare` may ask. */
    bool (*input_is)(struct mane_call *call, const char *type);
} expression_service;

#endif
