/* The text of a stage with Mane's Hydra procedural, which docs/hydra.md specifies. */
#ifndef MANE_FORMATS_USD_PROCEDURAL_STAGE_H
#define MANE_FORMATS_USD_PROCEDURAL_STAGE_H

#include "replay_service.h"
#include "write/write.h"

#define STAGE_FOLDER_SUFFIX ".files"
#define STAGE_GRAPH "graph.json"
#define STAGE_BAKE "inputs.bake"

typedef struct stage_contents {
    replay_graph graph;
    const char *origin, *output;
    const char *const *replaced; /* the characters come first */
    size_t replaced_count, character_count;
    const char *extension; /* of the characters' layers */
} stage_contents;

/* The name of a character's prim, and of its layer: character, character2 and so on. */
const char *character_name(mane_call *call, size_t index);

void put_stage(target *file, const stage_contents *contents);

#endif
