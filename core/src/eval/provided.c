#include "eval/provided.h"

#include <stdlib.h>

provided_input *provided_find(const provided *all, const char *name) {
    for (size_t i = 0; i < all->inputs.count; i++) {
        if (strcmp(all->inputs.items[i].name, name) == 0) {
            return &all->inputs.items[i];
        }
    }
    return NULL;
}

static size_t count_before(const provided_input *input, double frame) {
    size_t low = 0;
    for (size_t high = input->samples.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (input->samples.items[middle].frame < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

provided_span provided_at(const provided_input *input, double frame) {
    size_t index = count_before(input, frame);
    const provided_sample *next = input->samples.items + index;
    if (index == input->samples.count) {
        return (provided_span){.from = next - 1};
    }
    if (index == 0 || next->frame == frame || hash_equal(next[-1].digest, next->digest)) {
        return (provided_span){.from = next};
    }
    return (provided_span){next - 1, next,
                           (frame - next[-1].frame) / (next->frame - next[-1].frame)};
}

static bool is_equal(const mane_array *a, const mane_array *b) {
    return a->count == b->count && a->components == b->components && a->scalar == b->scalar &&
           memcmp(a->data, b->data, a->count * mane_element_size(a)) == 0;
}

/* So that a shot holds its topology and maps once, and has them validated once. */
static mane_value *copy_sharing(const mane_value *value, const mane_value *neighbour) {
    mane_value *copy = value_copy(value);
    for (size_t i = 0; i < value->attributes.count; i++) {
        const mane_attribute *own = &value->attributes.items[i];
        const mane_array *other = mane_value_get(neighbour, own->domain, own->name);
        if (other && is_equal(own->array, other)) {
            value_set_array(copy, own->domain, own->name, other);
        }
    }
    copy->sealed = true;
    return copy;
}

bool provided_set(provided *all, const char *name, double frame, const mane_value *value) {
    provided_input *input = provided_find(all, name);
    const mane_value *neighbour = input ? provided_at(input, frame).from->value : NULL;
    if (!input) {
        list_push(&all->inputs, (provided_input){.name = alloc_string(name)});
        input = &all->inputs.items[all->inputs.count - 1];
    }
    provided_sample added = {frame, copy_sharing(value, neighbour), value_hash(value)};
    size_t index = count_before(input, frame);
    if (index < input->samples.count && input->samples.items[index].frame == frame) {
        provided_sample replaced = input->samples.items[index];
        input->samples.items[index] = added;
        mane_value_release(replaced.value);
        return !hash_equal(replaced.digest, added.digest);
    }
    list_push(&input->samples, added);
    provided_sample *place = input->samples.items + index;
    memmove(place + 1, place, (input->samples.count - 1 - index) * sizeof *place);
    *place = added;
    return true;
}

static void free_input(provided_input *input) {
    for (size_t i = 0; i < input->samples.count; i++) {
        mane_value_release(input->samples.items[i].value);
    }
    free(input->samples.items);
    free(input->name);
}

bool provided_withdraw(provided *all, const char *name) {
    provided_input *input = provided_find(all, name);
    if (input) {
        free_input(input);
        *input = all->inputs.items[--all->inputs.count];
    }
    return input != NULL;
}

void provided_free(provided *all) {
    for (size_t i = 0; i < all->inputs.count; i++) {
        free_input(&all->inputs.items[i]);
    }
    free(all->inputs.items);
}
