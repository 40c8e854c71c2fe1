/* A .usda file lists all of one attribute's samples before the next attribute's, but they arrive
 * frame by frame. So the first attribute to move, the points, streams into the file itself, each
 * other one into a spool on the same disk, and the spools are appended at the end. */
#include "usd/text_layer.h"

#include "scalar_text.h"
#include "write/float_text.h"
#include "write/write.h"

#include <stdlib.h>

enum { RUN_ELEMENTS = 256 };

typedef struct spool {
    struct spool *next;
    size_t number;
    output out;
} spool;

typedef struct text_layer {
    output *out;
    bool streaming; /* `out` is amid the samples of attribute `streamed` */
    size_t streamed;
    spool *spools;
} text_layer;

static void put_setting(output *out, const char *name, double number) {
    put_text(out, scratch_format(out->call, "    %s = ", name));
    put_double(out, number);
    put_text(out, "\n");
}

void begin_usda(output *out, const usd_prim *prim) {
    mane_call *call = out->call;
    put_text(out, scratch_format(call, "#usda 1.0\n(\n    defaultPrim = \"%s\"\n", prim->name));
    put_setting(out, "startTimeCode", prim->start_frame);
    put_setting(out, "endTimeCode", prim->end_frame);
    put_setting(out, "framesPerSecond", call->scene->fps);
    put_setting(out, "timeCodesPerSecond", call->scene->fps);
    put_setting(out, "metersPerUnit", prim->meters_per_unit);
    put_text(out, scratch_format(call, "    upAxis = \"%s\"\n)\n\ndef %s \"%s\"\n{\n",
                                 prim->up_axis, prim->type, prim->name));
}

static void *create_layer(mane_call *call, void *destination, const usd_prim *prim) {
    text_layer *layer = lasting_zeroed(call, 1, sizeof *layer);
    if (!layer) {
        return NULL;
    }
    output *out = layer->out = destination;
    begin_usda(out, prim);
    for (size_t i = 0; i < prim->token_count; i++) {
        put_text(out, scratch_format(call, "    uniform token %s = \"%s\"\n", prim->tokens[i].name,
                                     prim->tokens[i].value));
    }
    return layer;
}

typedef struct elements {
    const mane_text_service *text;
    const mane_array *array;
    size_t count;
    uint32_t width;
    format_floats_fn *format_floats;
} elements;

static char *format_element(const void *user, size_t index, char *to) {
    const elements *job = user;
    if (index > 0) {
        to = mempcpy(to, ", ", 2);
    }
    if (job->width == 1) {
        return format_scalar(job->text, to, job->array, index);
    }
    *to++ = '(';
    for (uint32_t c = 0; c < job->width; c++) {
        to = mempcpy(format_scalar(job->text, to, job->array, index * job->width + c), ", ", 2);
    }
    to[-2] = ')';
    return to - 1;
}

/* Like format_element(), for RUN_ELEMENTS of floats at once. */
static char *format_float_run(const void *user, size_t run, char *to) {
    const elements *job = user;
    size_t first = run * RUN_ELEMENTS;
    size_t count = job->count - first < RUN_ELEMENTS ? job->count - first : RUN_ELEMENTS;
    bool tuples = job->width > 1;
    tuple_form form = {job->width, {", ", 2}, {", ", 2}};
    if (tuples) {
        form.after = (struct separator){{')', ',', ' ', '('}, 4};
    }
    to = mempcpy(to, ", ", run > 0 ? 2 : 0);
    to = mempcpy(to, "(", tuples);
    const float *numbers = (const float *)job->array->data + first * job->width;
    return job->format_floats(job->text, &form, numbers, count * job->width, to) - (2 + tuples);
}

static void put_array(output *out, const usd_attribute *attribute, const mane_array *array) {
    elements job = {out->text, array, array ? array->count * attribute->element_size : 0,
                    attribute->width, &PICK_KERNEL(out->call, format_floats)};
    size_t element_bytes = 4 + attribute->width * (MANE_NUMBER_TEXT_SIZE + 2);
    put_text(out, "[");
    if (array && array->scalar == MANE_F32) {
        put_items(out, (job.count + RUN_ELEMENTS - 1) / RUN_ELEMENTS, RUN_ELEMENTS * element_bytes,
                  format_float_run, &job);
    } else {
        put_items(out, job.count, element_bytes, format_element, &job);
    }
    put_text(out, "]");
}

static void put_metadata(output *out, const usd_attribute *attribute) {
    if (attribute->interpolation) {
        const char *size =
            attribute->element_size > 1
                ? scratch_format(out->call, "        elementSize = %u\n", attribute->element_size)
                : "";
        put_text(out, scratch_format(out->call, " (\n%s        interpolation = \"%s\"\n    )", size,
                                     attribute->interpolation));
    }
    put_text(out, "\n");
}

static void begin_samples(output *out, const usd_attribute *attribute) {
    const char *declaration =
        scratch_format(out->call, "    %s[] %s", attribute->type, attribute->name);
    if (attribute->interpolation) {
        put_text(out, declaration);
        put_metadata(out, attribute);
    }
    put_text(out, declaration);
    put_text(out, ".timeSamples = {\n");
}

static output *stream_of(text_layer *layer, size_t number, const usd_attribute *attribute) {
    if (!layer->streaming) {
        layer->streaming = true;
        layer->streamed = number;
        begin_samples(layer->out, attribute);
    }
    if (layer->streamed == number) {
        return layer->out;
    }
    spool **link = &layer->spools;
    while (*link && (*link)->number != number) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = lasting_zeroed(layer->out->call, 1, sizeof(spool));
        if (!*link || !output_open_spool(&(*link)->out, layer->out)) {
            return NULL;
        }
        (*link)->number = number;
        begin_samples(&(*link)->out, attribute);
    }
    (*link)->out.call = layer->out->call;
    return &(*link)->out;
}

static void end_samples(text_layer *layer) {
    if (!layer->streaming) {
        return;
    }
    layer->streaming = false;
    put_text(layer->out, "    }\n");
    for (spool *each = layer->spools; each; each = each->next) {
        each->out.call = layer->out->call;
        put_spool(layer->out, &each->out);
        put_text(layer->out, "    }\n");
        output_close(&each->out);
    }
}

static bool set_attribute(mane_call *call, void *state, size_t number,
                          const usd_attribute *attribute, const double *frame,
                          const mane_array *array) {
    text_layer *layer = state;
    output *out = frame ? stream_of(layer, number, attribute) : layer->out;
    if (!out) {
        return false;
    }
    if (frame) {
        put_text(out, "        ");
        put_double(out, *frame);
        put_text(out, ": ");
        put_array(out, attribute, array);
        put_text(out, ",\n");
    } else {
        end_samples(layer);
        put_text(out, scratch_format(call, "    %s[] %s = ", attribute->type, attribute->name));
        put_array(out, attribute, array);
        put_metadata(out, attribute);
    }
    return output_ok(out);
}

static bool flush_layer(mane_call *call, void *state) {
    (void)call;
    return output_ok(((text_layer *)state)->out);
}

static bool finish_layer(mane_call *call, void *state) {
    text_layer *layer = state;
    end_samples(layer);
    put_text(layer->out, "}\n");
    return flush_layer(call, layer);
}

static void destroy_layer(void *state) {
    text_layer *layer = state;
    while (layer->spools) {
        spool *first = layer->spools;
        layer->spools = first->next;
        output_close(&first->out);
        free(first);
    }
    free(layer);
}

const usd_layer_writer usd_text_layer = {create_layer, set_attribute, flush_layer, finish_layer,
                                         destroy_layer};
