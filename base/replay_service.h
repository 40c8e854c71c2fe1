/* What `write` needs of the engine to store a graph that a renderer evaluates again, with some of
 * its outputs baked. It is private: the two are built together. */
#ifndef MANE_BASE_REPLAY_SERVICE_H
#define MANE_BASE_REPLAY_SERVICE_H

#include <stdbool.h>
#include <stddef.h>

#define REPLAY_SERVICE "mane.private.replay"

struct mane_call;
struct mane_value;

typedef struct replay_graph {
    const char *text;
    size_t text_size;
    const char *const *overrides;
    size_t override_count;
} replay_graph;

typedef struct replay_link {
    const char *output; /* "node.port", past presets and bypassed nodes */
    const char *type;
} replay_link;

/* Texts last as long as the call. Those that return false have failed it. */
typedef struct replay_service {
    replay_graph (*graph)(struct mane_call *call);
    /* The graph's path, relative to `folder`. */
    const char *(*origin)(struct mane_call *call, const char *folder);
    replay_link (*link)(struct mane_call *call, const char *port, size_t index);
    /* Whether `output` at `frame` needs no simulation and no host's value, besides `baked`. */
    bool (*check)(struct mane_call *call, const char *output, double frame,
                  const char *const *baked, size_t baked_count);
    /* A bake, whose frames may be added in any order. Always close it. */
    void *(*open_bake)(struct mane_call *call, const char *path);
    bool (*add_frame)(struct mane_call *call, void *bake, double frame,
                      const struct mane_value *value);
    bool (*close_bake)(struct mane_call *call, void *bake, bool complete);
} replay_service;

#endif
