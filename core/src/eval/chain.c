/* A pass takes each tile through all the links of a chain, between two buffers that stay in the
 * first-level cache. */
#include "eval/chain.h"

#include "eval/validate.h"

#include <string.h>

enum { ROWS_PER_CHUNK = 1024, ROWS_AHEAD = 3 * MANE_MAX_LANES };

/* One link's part in a pass, on one thread. */
typedef struct station {
    _Alignas(MANE_ALIGNMENT) const chain_link *of;
    mane_tile_rows rows;
    void *memory;
    uint64_t nanoseconds; /* of a sample of the tiles */
    bool broke_rules;
} station;

typedef struct room {
    void *bytes;
    size_t size;
} room;

typedef struct pass_thread {
    _Alignas(MANE_ALIGNMENT) station *stations;
    room tiles[2], spare;
} pass_thread;

typedef struct pass {
    call *runner;
    const chain_link *last;
    const int32_t *rows; /* or NULL */
    size_t row_count;
    uint32_t lanes;
    const mane_array *result; /* NULL in a visit */
    pass_thread *threads;
} pass;

/* ---- One tile -------------------------------------------------------------------------------- */

/* The usual case. Its loops have a fixed count, so that the compiler vectorises them. */
static bool choose_equal_rows(const int32_t *offsets, size_t position, mane_tile_rows *out) {
    uint32_t ends[MANE_MAX_LANES];
    __builtin_prefetch(offsets + position + ROWS_AHEAD);
    memcpy(out->first, offsets + position, sizeof ends);
    memcpy(ends, offsets + position + 1, sizeof ends);
    uint32_t count = ends[0] - out->first[0];
    uint32_t differences = 0;
    for (uint32_t lane = 0; lane < MANE_MAX_LANES; lane++) {
        out->row[lane] = (uint32_t)position + lane;
        out->count[lane] = count;
        differences |= (ends[lane] - out->first[lane]) ^ count;
    }
    out->shortest = out->longest = count;
    return differences == 0;
}

static void choose_rows(const pass *self, const int32_t *offsets, size_t position,
                        mane_tile_rows *out) {
    size_t left = self->row_count - position;
    out->lanes = self->lanes;
    out->used = left < self->lanes ? (uint32_t)left : self->lanes;
    if (!self->rows && left >= ROWS_AHEAD && choose_equal_rows(offsets, position, out)) {
        return;
    }
    uint32_t shortest = UINT32_MAX;
    uint32_t longest = 0;
    for (uint32_t lane = 0; lane < self->lanes; lane++) {
        size_t at = position + (lane < left ? lane : left - 1);
        uint32_t row = out->row[lane] = self->rows ? (uint32_t)self->rows[at] : (uint32_t)at;
        uint32_t count = out->count[lane] = (uint32_t)(offsets[row + 1] - offsets[row]);
        out->first[lane] = (uint32_t)offsets[row];
        shortest = count < shortest ? count : shortest;
        longest = count > longest ? count : longest;
    }
    out->shortest = shortest;
    out->longest = longest;
}

/* Room for `size` bytes at each element of the rows. NULL after a failure. */
static void *make_room(const pass *self, room *held, const mane_tile_rows *rows, size_t size) {
    size_t wanted = size * rows->lanes * ((size_t)rows->longest + 2);
    if (!held->bytes || wanted > held->size) {
        mane_scratch_free(&self->runner->api, held->bytes);
        wanted += held->bytes ? wanted / 2 : 0;
        *held = (room){mane_scratch(&self->runner->api, 1, wanted), wanted};
    }
    return held->bytes;
}

static bool run_kernel(const pass *self, pass_thread *thread, const station *at, mane_tile *tile) {
    const chain_link *of = at->of;
    const mane_tile_rows *longer =
        !tile->from || (tile->to && tile->to->longest > tile->from->longest) ? tile->to
                                                                             : tile->from;
    tile->memory = at->memory;
    tile->spare = make_room(self, &thread->spare, longer, of->kernel.spare_size);
    if (!tile->spare) {
        return false;
    }
    const call *outer = call_enter(of->owner);
    of->kernel.run(&of->owner->api, of->kernel.job, tile);
    call_enter(outer);
    if (of->owner->failed) {
        self->runner->failed = true;
    }
    return !self->runner->failed;
}

/* The output of the link before, in `tile`, becomes this one's input. Returns whether to go on. */
static bool pass_station(const pass *self, pass_thread *thread, station *at, mane_tile *tile) {
    const chain_link *of = at->of;
    tile->from = tile->to;
    tile->input = tile->output;
    if (!of->offsets) {
        tile->to = NULL;
        tile->output = NULL;
        return tile->from && run_kernel(self, thread, at, tile);
    }
    if (!tile->from || of->offsets != of->source->offsets) {
        choose_rows(self, of->offsets, tile->position, &at->rows);
        tile->to = &at->rows;
    }
    tile->output = make_room(self, &thread->tiles[of->depth % 2], tile->to,
                             of->tiling->components * sizeof(float));
    if (tile->output && of->stored) {
        of->tiling->load(tile->to, of->stored, tile->output);
        return true;
    }
    if (!tile->output || !run_kernel(self, thread, at, tile)) {
        return false;
    }
    bool keeps_rules = of->tiling->finish(tile->to, tile->output);
    at->broke_rules |= !keeps_rules;
    if (of == self->last) {
        of->tiling->store(tile->to, tile->output, (float *)self->result->data, self->result->count);
    }
    return keeps_rules;
}

static void pass_tile(const pass *self, pass_thread *thread, size_t position, bool timed) {
    /* A store that straddles two pages, just after streamed ones, stalls for long. */
    _Alignas(MANE_ALIGNMENT) mane_tile tile = {.struct_size = sizeof tile, .position = position};
    uint64_t began = timed ? uv_hrtime() : 0;
    for (size_t i = 0;
         i <= self->last->depth && pass_station(self, thread, &thread->stations[i], &tile); i++) {
        if (timed) {
            uint64_t now = uv_hrtime();
            thread->stations[i].nanoseconds += now - began;
            began = now;
        }
    }
}

/* ---- A pass ---------------------------------------------------------------------------------- */

static void *zeroed_scratch(call *runner, size_t count, size_t size) {
    void *bytes = mane_scratch(&runner->api, count, size);
    return bytes ? memset(bytes, 0, count * size) : NULL;
}

static bool join_pass(const pass *self, pass_thread *thread) {
    thread->stations = zeroed_scratch(self->runner, self->last->depth + 1, sizeof(station));
    for (const chain_link *each = self->last; thread->stations && each; each = each->source) {
        size_t size = each->kernel.memory_size;
        thread->stations[each->depth].of = each;
        thread->stations[each->depth].memory = size ? zeroed_scratch(self->runner, 1, size) : NULL;
    }
    return !self->runner->failed;
}

/* The last tile of each chunk is timed, when the caches are warm. */
static void pass_chunk(void *user, size_t begin, size_t end, uint32_t thread_index) {
    const pass *self = user;
    pass_thread *thread = &self->threads[thread_index];
    if (!thread->stations && !join_pass(self, thread)) {
        return;
    }
    for (size_t position = begin; position < end; position += self->lanes) {
        pass_tile(self, thread, position, position + self->lanes >= end);
    }
}

/* Sums the threads' records of one link. */
static station total_of(const pass *self, const chain_link *of) {
    station total = {.of = of};
    for (uint32_t i = 0; i < self->runner->api.thread_count; i++) {
        const station *stations = self->threads[i].stations;
        total.nanoseconds += stations ? stations[of->depth].nanoseconds : 0;
        total.broke_rules |= stations && stations[of->depth].broke_rules;
    }
    return total;
}

/* Gives each node its share of the pass's time. */
static void share_time(const pass *self, double seconds) {
    uint64_t sampled = 1;
    for (const chain_link *each = self->last; each; each = each->source) {
        sampled += total_of(self, each).nanoseconds;
    }
    plan *work = &self->runner->graph->work;
    for (const chain_link *each = self->last; each; each = each->source) {
        if (each->owner != self->runner) {
            double share = seconds * (double)total_of(self, each).nanoseconds / (double)sampled;
            uv_mutex_lock(&work->lock);
            each->owner->at->stats.seconds += share;
            uv_mutex_unlock(&work->lock);
            self->runner->task->lent_seconds += share;
        }
    }
}

static void end_pass(const pass *self, size_t link_count) {
    mane_call *api = &self->runner->api;
    for (uint32_t i = 0; i < api->thread_count; i++) {
        const pass_thread *thread = &self->threads[i];
        for (size_t k = 0; thread->stations && k < link_count; k++) {
            mane_scratch_free(api, thread->stations[k].memory);
        }
        mane_scratch_free(api, thread->stations);
        mane_scratch_free(api, thread->tiles[0].bytes);
        mane_scratch_free(api, thread->tiles[1].bytes);
        mane_scratch_free(api, thread->spare.bytes);
    }
    mane_scratch_free(api, self->threads);
}

/* Returns the earliest link that broke its type's rules, or NULL. */
static const chain_link *run_pass(pass self) {
    call *runner = self.runner;
    size_t link_count = self.last->depth + 1;
    self.lanes = 4u << runner->api.simd;
    self.threads = zeroed_scratch(runner, runner->api.thread_count, sizeof *self.threads);
    if (!self.threads) {
        return NULL;
    }
    uint64_t began = uv_hrtime();
    mane_parallel_for(&runner->api, self.row_count, ROWS_PER_CHUNK, pass_chunk, &self);
    share_time(&self, (double)(uv_hrtime() - began) * 1e-9);
    const chain_link *culprit = NULL;
    for (const chain_link *each = self.last; each; each = each->source) {
        culprit = total_of(&self, each).broke_rules ? each : culprit;
        if (each->owner != runner && each->owner->failed) {
            runner->blamed = each->owner;
        }
    }
    end_pass(&self, link_count);
    return mane_stopped(&runner->api) ? NULL : culprit;
}

/* A copy of `value` with the array of the chain that ends in `last`. */
static mane_value *compute(call *runner, const mane_value *value, const chain_link *last,
                           const chain_link **culprit) {
    const mane_tiling *tiling = last->tiling;
    mane_value *settled = mane_copy(&runner->api, value);
    if (!mane_add(&runner->api, settled, tiling->domain, tiling->name, MANE_F32, tiling->components,
                  (size_t)last->offsets[last->row_count])) {
        return NULL;
    }
    const mane_array *result = mane_value_get(settled, tiling->domain, tiling->name);
    *culprit = run_pass((pass){runner, last, NULL, last->row_count, .result = result});
    if (!*culprit) {
        array_of(result)->checked_stamp = tiling->stamp;
    }
    return mane_stopped(&runner->api) ? NULL : settled;
}

/* Computes that link's whole output, so that the type says what is wrong, and of the right node,
 * just as without a chain. Returns false. */
static bool explain_broken_rule(call *runner, const chain_link *culprit) {
    const chain_link *again = NULL;
    const mane_value *whole = compute(runner, culprit->value, culprit, &again);
    if (whole) {
        runner->blamed = culprit->owner;
        if (validate_value(runner, whole)) {
            mane_fail(&runner->api, "its %s breaks the rules of that type", mane_value_type(whole));
        }
    }
    return false;
}

bool chain_visit(call *runner, const chain_link *last, const int32_t *rows, size_t row_count) {
    const chain_link *culprit = run_pass((pass){runner, last, rows, .row_count = row_count});
    return culprit ? explain_broken_rule(runner, culprit) : !mane_stopped(&runner->api);
}

const mane_value *chain_settle(call *runner, const mane_value *value) {
    if (!value || !value->pending) {
        return value;
    }
    const chain_link *culprit = NULL;
    const mane_value *settled = compute(runner, value, value->pending, &culprit);
    return !culprit || explain_broken_rule(runner, culprit) ? settled : NULL;
}
