/* Readers use a sample's hash only to recognise it, so any good one serves. This one is a chain
 * over pieces, whose first link tells most changed samples from the last without reading them. */
#include "alembic/sample.h"

#include "alembic/ogawa.h"

#include <xxhash.h>

enum { PIECE_BYTES = 12 << 16 };

typedef struct storing {
    output *out;
    const sample_source *source;
    char *room;          /* for two pieces that are made */
    size_t hashed, upto; /* the bytes that this round hashes */
    size_t written;
    uint64_t start_hash, hash[2];
} storing;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static void chain_hash(uint64_t chain[2], XXH128_hash_t next) {
    uint64_t both[] = {chain[0], chain[1], next.low64, next.high64};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    chain[0] = hash.low64;
    chain[1] = hash.high64;
}

static char *room_for(const storing *job, size_t offset) {
    return job->room + offset / PIECE_BYTES % 2 * PIECE_BYTES;
}

static void hash_pieces(storing *job) {
    const sample_source *source = job->source;
    for (size_t offset = job->hashed; offset < job->upto; offset += PIECE_BYTES) {
        size_t size = least(PIECE_BYTES, source->size - offset);
        if (source->fill) {
            source->fill(source->user, offset, size, room_for(job, offset));
        }
        chain_hash(job->hash, XXH3_128bits(source->fill ? room_for(job, offset)
                                                        : (const char *)source->bytes + offset,
                                           size));
        job->start_hash = offset == 0 ? job->hash[0] : job->start_hash;
    }
}

/* What is made is written in the next round, while the next piece is made. */
static void write_or_hash(void *user, size_t task, size_t end, uint32_t thread) {
    (void)end, (void)thread;
    storing *job = user;
    if (task == 1) {
        hash_pieces(job);
    } else if (job->source->fill) {
        put_bytes(job->out, room_for(job, job->written), job->hashed - job->written);
    } else {
        put_bytes(job->out, job->source->bytes, job->source->size);
    }
}

static bool equals_last(storing job, const stored_sample *last) {
    if (job.source->size != last->size) {
        return false;
    }
    job.upto = least(PIECE_BYTES, last->size);
    hash_pieces(&job);
    if (job.start_hash != last->start_hash) {
        return false;
    }
    job.hashed = job.upto;
    job.upto = last->size;
    hash_pieces(&job);
    return job.hash[0] == last->hash[0] && job.hash[1] == last->hash[1];
}

static void write_sample(abc_builder *builder, storing job, stored_sample *last) {
    output *out = job.out;
    size_t size = job.source->size;
    uint64_t position = out->position;
    put_bytes(out, (uint64_t[3]){SAMPLE_HASH_SIZE + size}, 8 + SAMPLE_HASH_SIZE);
    while (job.written < size && output_ok(out)) {
        job.upto = job.source->fill ? least(job.hashed + PIECE_BYTES, size) : size;
        if (!mane_parallel_for(out->call, 2, 1, write_or_hash, &job)) {
            out->failed = true;
        }
        job.written = job.source->fill ? job.hashed : size;
        job.hashed = job.upto;
    }
    patch_bytes(out, position + 8, job.hash, SAMPLE_HASH_SIZE);
    chain_hash(builder->contents, (XXH128_hash_t){job.hash[0], job.hash[1]});
    *last =
        (stored_sample){OGAWA_BLOCK | position, size, job.start_hash, {job.hash[0], job.hash[1]}};
}

uint64_t store_sample(abc_builder *builder, const sample_source *source, stored_sample *last) {
    output *out = builder->out;
    storing job = {.out = out, .source = source};
    if (source->fill && !(job.room = mane_scratch(out->call, 2, PIECE_BYTES))) {
        out->failed = true;
    } else if (source->size == 0) {
        *last = (stored_sample){.reference = OGAWA_BLOCK};
    } else if (!equals_last(job, last)) {
        write_sample(builder, job, last);
    }
    mane_scratch_free(out->call, job.room);
    return last->reference;
}
