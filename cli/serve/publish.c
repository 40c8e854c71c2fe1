#include "serve/publish.h"

#include "json_tree.h"
#include "serve/packets.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *cannot_write(const char *path) {
    return string_format("cannot write %s: %s", path, strerror(errno));
}

static char *stage(data_file *self, hand_file present, hand_file wanted) {
    if (is_read_only(self->path)) {
        errno = EACCES;
        return cannot_write(self->path);
    }
    bool staged =
        (!present.bytes || keep_as_saved(self->path, present)) &&
        keep_as_saved(self->path, wanted) &&
        stage_file(&self->staged, self->path, (file_bytes){(char *)wanted.bytes, wanted.size});
    return staged ? NULL : cannot_write(self->path);
}

/* From the data file at `path`, or from among its revisions. */
static hand_file read_from(const char *path, const data_file *self) {
    const char *magic = magic_of(self->path);
    hand_file file;
    char *found = NULL;
    if (read_revision(path, self->revision.hex, magic, &file, &found) != 0 &&
        read_hand_file(path, &file) == 0 &&
        (hand_file_fault(file, magic) || strcmp(revision_of(file).hex, self->revision.hex) != 0)) {
        free(file.bytes);
        file = (hand_file){0};
    }
    free(found);
    return file;
}

/* When a node is given another `path`, its revision is still with the file that it had. */
static hand_file read_from_neighbours(const data_file *self, const revisions *store) {
    char *folder = folder_of(store->graph_path);
    DIR *listing = opendir(folder);
    free(folder);
    hand_file file = {0};
    for (const struct dirent *each = NULL; listing && !file.bytes && (each = readdir(listing));) {
        const char *name = each->d_name;
        const char *suffix = name[0] == '.' ? strstr(name + 1, ".revisions") : NULL;
        char *owner =
            suffix ? string_format("%.*s", (int)(suffix - name - 1), name + 1) : alloc_string(name);
        const char *why_not = NULL;
        char *path = revisions_locate(store, owner, &why_not);
        file = path ? read_from(path, self) : file;
        free(path);
        free(owner);
    }
    if (listing) {
        (void)closedir(listing);
    }
    return file;
}

/* A revision that is nowhere to be found is a problem of its node, and no reason not to save. Nor
 * is a damaged file, unless there are unsaved strokes for it. */
static char *prepare(data_file *self, const revisions *store) {
    const char *magic = magic_of(self->path);
    hand_file present;
    hand_file wanted;
    char *found = NULL;
    char *refusal = NULL;
    int problem = read_hand_file(self->path, &present);
    const char *fault = present.bytes       ? hand_file_fault(present, magic)
                        : problem == ENOENT ? NULL
                                            : "cannot be read";
    bool is_current =
        present.bytes && !fault && strcmp(revision_of(present).hex, self->revision.hex) == 0;
    if (read_revision(self->path, self->revision.hex, magic, &wanted, &found) == 0) {
        if (fault && strcmp(basename(found), self->revision.hex) == 0) {
            refusal = string_format("not saved, because %s %s; move it away, and save again",
                                    self->path, fault);
        } else if (!fault && is_current) {
            (void)keep_as_saved(self->path, wanted);
        } else if (!fault) {
            refusal = stage(self, present, wanted);
        }
    } else if (problem == ENOENT) {
        wanted = read_from_neighbours(self, store);
        refusal = wanted.bytes ? stage(self, present, wanted) : NULL;
    }
    if (fault) {
        self->warning = string_format("the graph is saved, but %s %s", self->path, fault);
    } else if (!is_current && !wanted.bytes) {
        self->warning = string_format("the graph is saved, but revision %s of %s is missing",
                                      self->revision.hex, self->path);
    }
    free(found);
    free(wanted.bytes);
    free(present.bytes);
    return refusal;
}

static char *add_node(publication *self, const revisions *store, const char *name,
                      const cJSON *node) {
    const char *op = text_member(node, "op");
    const char *path = text_member(member(node, "params"), "path");
    const char *revision = text_member(member(node, "params"), "revision");
    if (!op || !path || !revision || !is_revision_name(revision)) {
        return NULL;
    }
    const char *why_not = NULL;
    int folder_length = path[0] == '/' ? 0 : (int)(basename(name) - name);
    char *from_graph = string_format("%.*s%s", folder_length, name, path);
    data_file file = {.path = revisions_locate(store, from_graph, &why_not)};
    free(from_graph);
    if (!file.path) {
        return NULL;
    }
    for (size_t i = 0; i < self->count; i++) {
        const data_file *other = &self->items[i];
        if (strcmp(other->path, file.path) == 0) {
            free(file.path);
            return strcmp(other->revision.hex, revision) == 0
                       ? NULL
                       : string_format("not saved, because %s and %s keep different strokes in %s; "
                                       "a stroke on either gives it a file of its own",
                                       other->node, node->string, path);
        }
    }
    file.node = alloc_string(node->string);
    memcpy(file.revision.hex, revision, REVISION_LENGTH);
    list_push(self, file);
    return NULL;
}

char *begin_publication(publication *self, revisions *store, const char *name, const char *text) {
    *self = (publication){0};
    if (!revisions_flush(store, text)) {
        return cannot_write("the strokes");
    }
    json_error ignored;
    cJSON *root = parse_commented_json(text, false, &ignored);
    const cJSON *nodes = member(root, "nodes");
    char *refusal = NULL;
    for (const cJSON *node = cJSON_IsObject(nodes) ? nodes->child : NULL; node && !refusal;
         node = node->next) {
        refusal = add_node(self, store, name, node);
    }
    cJSON_Delete(root);
    for (size_t i = 0; i < self->count && !refusal; i++) {
        refusal = prepare(&self->items[i], store);
    }
    return refusal;
}

char *end_publication(publication *self, bool is_saved) {
    char *fault = NULL;
    for (size_t i = 0; i < self->count; i++) {
        data_file *each = &self->items[i];
        if (each->staged.temporary && !end_staged_file(&each->staged, is_saved) && is_saved &&
            !fault) {
            fault = cannot_write(each->path);
        }
        if (each->warning && is_saved && !fault) {
            fault = alloc_string(each->warning);
        }
        free(each->warning);
        free(each->path);
        free(each->node);
    }
    free(self->items);
    return fault;
}
