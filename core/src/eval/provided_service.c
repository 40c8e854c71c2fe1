/* Serves the `input` operator. Its key has digests and no frame, so a pose that comes again, or an
 * edit that is undone, finds its results in the cache. */
#include "eval/provided_service.h"

#include "eval/provided.h"
#include "eval/validate.h"

static bool service_need(mane_call *api, const char *name) {
    call *self = call_of(api);
    if (self->graph->lists_inputs) {
        self->declaring->for_one_frame = true;
        return true;
    }
    const provided_input *input = provided_find(self->graph->provided, name);
    if (!input) {
        return self->graph->inspects; /* a host may yet provide it */
    }
    self->declaring->for_one_frame = input->samples.count > 1;
    provided_span span = provided_at(input, self->frame);
    hasher_add(self->needs, span.from->digest);
    if (span.to) {
        hasher_add(self->needs, span.to->digest);
        hasher_add_pair(self->needs, number_bits(span.blend), 0);
    }
    return true;
}

static bool check_sample(call *self, const char *name, const provided_sample *sample) {
    const char *type = self->at->outputs[0].type->descriptor.name;
    if (!type_fits(sample->value->type, type)) {
        return mane_fail(&self->api, "\"%s\" was provided as %s, but the node's `type` is %s", name,
                         mane_value_type(sample->value), type);
    }
    return validate_value(self, sample->value);
}

static const mane_value *service_read(mane_call *api, const char *name) {
    call *self = call_of(api);
    const provided_input *input = provided_find(self->graph->provided, name);
    if (!input) {
        return NULL;
    }
    provided_span span = provided_at(input, self->frame);
    if (!check_sample(self, name, span.from) || (span.to && !check_sample(self, name, span.to))) {
        return NULL;
    }
    return span.to ? mane_interpolate(api, span.from->value, span.to->value, span.blend)
                   : span.from->value;
}

const input_service provided_service = {service_need, service_read};
