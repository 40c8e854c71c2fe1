/* A file is known by its resolved path, which it has before it exists, and by its inode, which also
 * sees through hard links, bind mounts and file systems that ignore case. */
#include "eval/claims.h"

#include "util/file.h"
#include "util/temporary.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A job that a scheduler has suspended may come back for its file. */
enum { ABANDONED_SECONDS = 24 * 3600 };

typedef struct claim {
    const char *path;   /* as it was spelt */
    const char *role;   /* of an input; NULL for an output */
    const node *writer; /* of an output, unless it is the host's */
} claim;

typedef struct identity {
    char *resolved; /* NULL for a device, pipe or folder, which no output replaces */
    bool exists;
    hash128 inode;
} identity;

static identity identify(const char *path) {
    struct stat status;
    if (!path[0] || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        return (identity){0};
    }
    identity file = {.resolved = path_resolved(path)};
    if ((file.exists = stat(file.resolved, &status) == 0)) {
        file.inode = hash_bytes((uint64_t[]){status.st_dev, status.st_ino}, 2 * sizeof(uint64_t));
    }
    return file;
}

static char *describe_conflict(const char *path, const claim *victim) {
    text said = {0};
    text_addf(&said, "would replace %s", victim->path);
    if (strcmp(path, victim->path) != 0) {
        text_addf(&said, " (by writing %s)", path);
    }
    if (victim->writer) {
        text_addf(&said, ", which node \"%s\" writes", victim->writer->info.name);
    } else {
        text_addf(&said, ", which %s", victim->role ? victim->role : "is another output");
    }
    text_add(&said, "; give it a path of its own");
    return said.chars;
}

static void note_conflict(claims *files, const model_source *graph, const claim *output,
                          const claim *victim) {
    if (files->conflict) {
        return;
    }
    char *said = describe_conflict(output->path, victim);
    files->conflict = output->writer
                          ? string_format("%s:%d: node \"%s\": it %s", output->writer->file,
                                          output->writer->line, output->writer->info.name, said)
                          : string_format("%s: an output %s", graph->path, said);
    free(said);
}

/* Returns the earlier claim to that file, or NULL. */
static const claim *add_claim(claims *files, identity file, claim wanted) {
    claim *added = arena_new(&files->memory, claim, 1);
    *added = wanted;
    added->path = arena_string(&files->memory, wanted.path);
    const claim *by_path = table_add(&files->by_path, hash_string(file.resolved), added);
    const claim *by_inode = file.exists ? table_add(&files->by_inode, file.inode, added) : NULL;
    /* Frames of one sequence may be hard links to each other: each is replaced by its own file. */
    bool is_sibling = by_inode && wanted.writer && by_inode->writer == wanted.writer;
    return by_path ? by_path : is_sibling ? NULL : by_inode;
}

void claim_output(claims *files, const model_source *graph, const node *writer, const char *path) {
    identity file = identify(path);
    if (!file.resolved) {
        return;
    }
    claim wanted = {.path = path, .writer = writer};
    const claim *earlier = add_claim(files, file, wanted);
    if (earlier) {
        note_conflict(files, graph, &wanted, earlier);
    }
    files->overwrites |= file.exists;
    char *folder = path_folder(file.resolved);
    if (!table_find(&files->folders, hash_string(folder))) {
        table_add(&files->folders, hash_string(folder), arena_string(&files->memory, folder));
    }
    free(folder);
    free(file.resolved);
}

void claim_input(claims *files, const model_source *graph, const char *role, const char *path) {
    identity file = identify(path);
    claim wanted = {.path = path, .role = role};
    const claim *earlier = file.resolved ? add_claim(files, file, wanted) : NULL;
    if (earlier && !earlier->role) {
        note_conflict(files, graph, earlier, &wanted);
    }
    free(file.resolved);
}

char *claims_refusal(const claims *files, const node *writer, const char *path) {
    identity file = identify(path);
    const claim *held =
        file.resolved ? table_find(&files->by_path, hash_string(file.resolved)) : NULL;
    const claim *linked = file.exists ? table_find(&files->by_inode, file.inode) : NULL;
    free(file.resolved);
    /* The inode of an output that has been replaced may belong to another file by now. */
    held = !held && linked && linked->role ? linked : held;
    return held && held->writer != writer ? describe_conflict(path, held) : NULL;
}

void claims_tidy_folders(const claims *files) {
    for (size_t i = 0; i < files->folders.capacity; i++) {
        if (files->folders.slots[i].item) {
            remove_abandoned_in(files->folders.slots[i].item, ABANDONED_SECONDS);
        }
    }
}

void claims_free(claims *files) {
    table_free(&files->by_path);
    table_free(&files->by_inode);
    table_free(&files->folders);
    arena_free(&files->memory);
    free(files->conflict);
}
