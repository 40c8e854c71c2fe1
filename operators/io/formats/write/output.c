#include "write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 19, CHUNKS_PER_THREAD = 4, MOST_CHUNKS = 128 };

static bool fail_output(output *out) {
    out->failed = true;
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return mane_fail(out->call, "cannot write %s: %s%s", out->path, strerror(errno),
                     full ? "; free some space, or write elsewhere with --out" : "");
}

bool output_open(output *out, mane_call *call, const char *path) {
    out->call = call;
    out->text = mane_service(call, MANE_TEXT_SERVICE, MANE_TEXT_REVISION);
    out->path = path;
    out->position = out->held = 0;
    out->staged = mane_stage_file(call, path);
    out->failed = !out->staged;
    if (out->staged && (out->descriptor = open(out->staged, O_RDWR | O_CLOEXEC)) < 0) {
        out->staged = NULL;
        fail_output(out);
    }
    return output_ok(out);
}

bool output_open_spool(output *spool, const output *parent) {
    return output_open(spool, parent->call, parent->path) &&
           (unlink(spool->staged) == 0 || fail_output(spool));
}

static void write_at(output *out, uint64_t position, const char *bytes, size_t size) {
    for (size_t done = 0; done < size && !out->failed;) {
        ssize_t wrote =
            pwrite(out->descriptor, bytes + done, size - done, (off_t)(position + done));
        if (wrote >= 0) {
            done += (size_t)wrote;
        } else if (errno != EINTR) {
            fail_output(out);
        }
    }
}

static void flush(output *out) {
    write_at(out, out->position - out->held, out->buffer, out->held);
    out->held = 0;
}

bool output_commit(output *out) {
    flush(out);
    const char *staged = out->staged;
    out->staged = NULL;
    if (close(out->descriptor) != 0) { /* a network drive may report only now that it is full */
        fail_output(out);
    }
    return output_ok(out) && mane_commit_file(out->call, staged);
}

void output_close(output *out) {
    if (out->staged) {
        close(out->descriptor);
        out->staged = NULL;
    }
}

void put_bytes(output *out, const void *bytes, size_t size) {
    if (size > OUTPUT_BUFFER_SIZE - out->held) {
        flush(out);
    }
    if (size > OUTPUT_BUFFER_SIZE) {
        write_at(out, out->position, bytes, size);
    } else if (size > 0) {
        memcpy(out->buffer + out->held, bytes, size);
        out->held += size;
    }
    out->position += size;
}

void put_text(output *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

void put_double(output *out, double number) {
    char text[MANE_NUMBER_TEXT_SIZE];
    put_bytes(out, text, (size_t)(out->text->format_double(text, number) - text));
}

void patch_bytes(output *out, uint64_t position, const void *bytes, size_t size) {
    flush(out);
    write_at(out, position, bytes, size);
}

void put_spool(output *out, output *spool) {
    flush(spool);
    char *block = mane_scratch(out->call, CHUNK_BYTES, 1);
    out->failed |= spool->failed || !block;
    for (uint64_t done = 0; done < spool->position && !out->failed;) {
        ssize_t got = pread(spool->descriptor, block, CHUNK_BYTES, (off_t)done);
        if (got > 0) {
            put_bytes(out, block, (size_t)got);
            done += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            fail_output(out);
        }
    }
    mane_scratch_free(out->call, block);
}

/* ---- Text on all threads --------------------------------------------------------------------- */

typedef struct batch {
    char *text;
    size_t sizes[MOST_CHUNKS];
    size_t chunk_count;
} batch;

typedef struct formatting {
    output *out;
    format_item_fn *format;
    const void *user;
    size_t first, count;
    size_t chunk_items, chunk_bytes;
    batch *filling, *full;
} formatting;

/* Double buffering: task 0 writes the previous batch while the other tasks format this one. */
static void run_task(void *user, size_t task, size_t end, uint32_t thread) {
    (void)end, (void)thread;
    const formatting *job = user;
    if (task == 0) {
        for (size_t chunk = 0; chunk < job->full->chunk_count; chunk++) {
            put_bytes(job->out, job->full->text + chunk * job->chunk_bytes,
                      job->full->sizes[chunk]);
        }
        return;
    }
    size_t first = job->first + (task - 1) * job->chunk_items;
    char *start = job->filling->text + (task - 1) * job->chunk_bytes;
    char *to = start;
    for (size_t i = first; i < first + job->chunk_items && i < job->count; i++) {
        to = job->format(job->user, i, to);
    }
    job->filling->sizes[task - 1] = (size_t)(to - start);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

void put_items(output *out, size_t count, size_t item_size, format_item_fn *format,
               const void *user) {
    batch batches[2] = {0};
    formatting job = {out, format, user, .count = count, .filling = batches, .full = batches + 1};
    job.chunk_items = least(CHUNK_BYTES / item_size, count) + 1;
    job.chunk_bytes = job.chunk_items * item_size;
    size_t chunks_left = (count + job.chunk_items - 1) / job.chunk_items;
    size_t most = least((size_t)out->call->thread_count * CHUNKS_PER_THREAD, MOST_CHUNKS);
    most = least(most, chunks_left);
    char *text = mane_scratch(out->call, 2 * most, job.chunk_bytes);
    out->failed |= !text;
    while (!out->failed && (chunks_left > 0 || job.full->chunk_count > 0)) {
        batch *filling = job.filling;
        filling->text = text + (size_t)(filling - batches) * most * job.chunk_bytes;
        filling->chunk_count = least(chunks_left, most);
        if (!mane_parallel_for(out->call, filling->chunk_count + 1, 1, run_task, &job)) {
            out->failed = true;
        }
        chunks_left -= filling->chunk_count;
        job.first += filling->chunk_count * job.chunk_items;
        job.filling = job.full;
        job.full = filling;
    }
    mane_scratch_free(out->call, text);
}
