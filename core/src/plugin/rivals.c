/* A user's plugin that was written for the first release may have the name of an operator that Mane
 * has gained since. The plugin keeps the name, so that its graphs still work. */
#include "plugin/registry.h"

#include "expression/service.h"

#include <stdlib.h>

/* Each at version 1. This list never grows. */
static const char first_release[] =
    "adopt_guides|animation_cache|attach|channel|check_shot|clumping|comb|curl|detail|fit|frizz|"
    "gravity|grow|merge|mesh_motion_mapper|moov_physics|oscillator|preview|primitive|read_curves|"
    "read_mesh|resolve_collisions|scatter|select|subdivide|transform|width|wind|write";

bool operator_yields(const registered_operator *op, const plugin *rival) {
    return op->from->is_own && !rival->is_own &&
           !(op->descriptor.version == 1 && has_choice(first_release, op->descriptor.name));
}

static void unlist(registry *plugins, size_t index) {
    memmove(&plugins->operators.items[index], &plugins->operators.items[index + 1],
            (--plugins->operators.count - index) * sizeof(registered_operator *));
}

void registry_displace(registry *plugins) {
    for (size_t i = plugins->operators.count; i-- > 0;) {
        registered_operator *op = plugins->operators.items[i];
        const registered_operator *winner =
            registry_find_operator(plugins, op->descriptor.name, op->descriptor.version, NULL);
        if (op->from->is_own && strcmp(op->descriptor.name, AMOUNT_OPERATOR) == 0) {
            plugins->for_amounts = op;
            unlist(plugins, i);
        } else if (winner != op) {
            char *note = string_format("operator \"%s\" comes from %s, in place of Mane's own",
                                       op->descriptor.name, winner->from->path);
            plugins->tell(plugins->user, MANE_NOTE, note);
            free(note);
            list_push(&plugins->displaced, op);
            unlist(plugins, i);
        }
    }
}

const registered_operator *registry_prefer_own(const registry *plugins,
                                               const registered_operator *op) {
    for (size_t i = 0; i < plugins->displaced.count; i++) {
        const mane_operator *own = &plugins->displaced.items[i]->descriptor;
        if (own->version == op->descriptor.version && strcmp(own->name, op->descriptor.name) == 0) {
            return plugins->displaced.items[i];
        }
    }
    return op;
}
