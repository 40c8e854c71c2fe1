/* The host functions that make the links of chains. */
#include "eval/chain.h"
#include "eval/host.h"

/* Fails the call, and has no `tiling`, unless the value has rows. */
static chain_link describe_rows(call *self, const mane_value *value) {
    const mane_tiling *tiling = value_interface(value, MANE_TILING_INTERFACE, MANE_TILING_REVISION);
    const mane_array *offsets = tiling ? mane_value_get(value, MANE_WHOLE, tiling->offsets) : NULL;
    if (!offsets || offsets->scalar != MANE_I32 || offsets->components != 1 || !offsets->count) {
        mane_fail(&self->api, "operator fault: it uses tiles of a %s, which has no rows",
                  mane_value_type(value));
        return (chain_link){0};
    }
    return (chain_link){.owner = self,
                        .tiling = tiling,
                        .value = value,
                        .offsets = offsets->data,
                        .row_count = offsets->count - 1};
}

static chain_link *hold_link(call *self, chain_link made) {
    chain_link *held = call_hold(self, HOLDS_MEMORY, alloc_resized(NULL, 1, sizeof *held));
    *held = made;
    return held;
}

/* The link that yields a value's tiles. */
static const chain_link *link_from(call *self, const mane_value *value) {
    chain_link loading = describe_rows(self, value);
    if (!loading.tiling) {
        return NULL;
    }
    if (value->pending && value->pending->offsets == loading.offsets) {
        return value->pending;
    }
    /* A pending array whose offsets were replaced since has to be cut into rows anew. */
    if (!(value = chain_settle(self, value))) {
        return NULL;
    }
    const mane_array *stored = mane_value_get(value, loading.tiling->domain, loading.tiling->name);
    bool fits = stored && stored->scalar == MANE_F32 &&
                stored->components == loading.tiling->components &&
                stored->count == (size_t)loading.offsets[loading.row_count];
    if (!fits) {
        mane_fail(&self->api,
                  "operator fault: it reads tiles of a %s whose \"%s\" does not fit its rows",
                  mane_value_type(value), loading.tiling->name);
        return NULL;
    }
    loading.stored = stored;
    return hold_link(self, loading);
}

static bool continue_chain(call *self, chain_link *next, const mane_value *source,
                           const mane_kernel *kernel) {
    if (!call_require(self,
                      self->task && kernel->struct_size > offsetof(mane_kernel, memory_size) &&
                          kernel->run,
                      "mane_add_tiled() or mane_visit_tiles",
                      "a kernel with `struct_size` and `run`, in the stages that have a frame") ||
        (source && !(next->source = link_from(self, source)))) {
        return false;
    }
    next->depth = source ? next->source->depth + 1 : 0;
    memcpy(&next->kernel, kernel,
           kernel->struct_size < sizeof *kernel ? kernel->struct_size : sizeof *kernel);
    void *copy = mane_scratch(&self->api, 1, kernel->job_size);
    next->kernel.job =
        copy && kernel->job_size ? memcpy(copy, kernel->job, kernel->job_size) : NULL;
    return copy != NULL;
}

static bool host_add_tiled(mane_call *api, mane_value *value, const mane_value *source,
                           const mane_kernel *kernel) {
    call *self = call_of(api);
    chain_link next = call_can_change(self, value) ? describe_rows(self, value) : (chain_link){0};
    if (!next.tiling || !continue_chain(self, &next, source, kernel) ||
        !call_require(self, !source || next.source->row_count == next.row_count, "mane_add_tiled",
                      "a source with as many rows")) {
        return false;
    }
    const mane_tiling *tiling = next.tiling;
    array *blank = array_create_blank(value->store, MANE_F32, tiling->components,
                                      (size_t)next.offsets[next.row_count]);
    if (!blank) {
        return mane_fail(api, "out of memory");
    }
    blank->checked_stamp = tiling->stamp;
    call_replace_array(self, value, tiling->domain, tiling->name, &blank->view);
    array_release(blank);
    value->pending = hold_link(self, next);
    return true;
}

static bool host_visit_tiles(mane_call *api, const mane_value *value, const int32_t *rows,
                             size_t row_count, const mane_kernel *kernel) {
    call *self = call_of(api);
    chain_link last = {.owner = self};
    if (!value || !continue_chain(self, &last, value, kernel)) {
        return false;
    }
    for (size_t i = 0; rows && i < row_count; i++) {
        if ((size_t)rows[i] >= last.source->row_count || (i > 0 && rows[i] <= rows[i - 1])) {
            return call_require(self, false, "mane_visit_tiles", "rising rows that the value has");
        }
    }
    return chain_visit(self, &last, rows, rows ? row_count : last.source->row_count);
}

static const mane_value *host_settle(mane_call *api, const mane_value *value) {
    return chain_settle(call_of(api), value);
}

void host_add_tiles(mane_host *host) {
    host->add_tiled = host_add_tiled;
    host->visit_tiles = host_visit_tiles;
    host->settle = host_settle;
}
