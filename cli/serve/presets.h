/* The files of presets: those that a page can add, those that its graph uses, and new ones. */
#ifndef MANE_SERVE_PRESETS_H
#define MANE_SERVE_PRESETS_H

#include "serve/confinement.h"

#include <cJSON.h>

/* Answers `presets`. [any thread] */
cJSON *list_presets(const confinement *rules, const cJSON *request);

/* The texts of the graph's presets by path, except those that `told` has. It gains the others. */
cJSON *describe_preset_texts(const mane_graph *graph, cJSON *told);

/* Answers `create_preset`, with an engine that may check its text. */
cJSON *create_preset(confinement *rules, mane_engine *engine, const char *graph_path,
                     const cJSON *request);

#endif
