/* Finds and reads the files of presets, and lists the nodes that they add. */
#include "graph/scope.h"
#include "nearest.h"
#include "plugin/descriptor.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct preset_file {
    const char *path;
    const cJSON *root;
    const char *failure;
    size_t size;
    hash128 identity;
} preset_file;

typedef struct expansion {
    build *work;
    table files;  /* by path, as it is spelt */
    size_t bytes; /* that the graph would have with its presets written out */
    const char *limit_passed;
} expansion;

static const char *keep_string(build *work, char *string) {
    const char *kept = arena_string(&work->graph->memory, string);
    free(string);
    return kept;
}

static const char *keep_problems(build *work, problems *found) {
    text message = {0};
    problems_drain(found, &message);
    return message.chars ? keep_string(work, message.chars) : NULL;
}

static hash128 identity_of(const char *path) {
    char *resolved = path_resolved(path);
    hash128 identity = hash_string(resolved);
    free(resolved);
    return identity;
}

/* A pipe could block for ever. */
static int read_regular_file(const char *path, text *bytes) {
    int file = open_regular_file(path);
    if (file < 0) {
        return errno;
    }
    (void)close(file);
    return read_file(path, MAX_GRAPH_BYTES, bytes);
}

static void parse_file(build *work, preset_file *file, text bytes) {
    problems found = {.file = file->path};
    cJSON *root = json_parse(bytes.chars, bytes.length, true, &found);
    if (root && !(json_get(root, "interface") && cJSON_IsObject(json_get(root, "nodes")))) {
        problem_at(&found, json_line(root), "a preset needs an \"interface\" and \"nodes\"");
    }
    list_push(&work->documents, root);
    file->root = root;
    file->failure = keep_problems(work, &found);
}

static void load_file(build *work, preset_file *file, bool is_shipped) {
    const model_source *source = work->source;
    char *refusal = is_shipped ? NULL : guard_refusal(source->guard, MANE_ACCESS_READ, file->path);
    if (refusal) {
        file->failure = keep_string(work, refusal);
        return;
    }
    if (!is_shipped) {
        source->on_preset(source->user, file->path);
    }
    list_push(&work->graph->preset_files, file->path);
    text bytes = {0};
    int problem = read_regular_file(file->path, &bytes);
    if (problem) {
        file->failure = keep_string(
            work, string_format("cannot read the preset %s: %s", file->path, strerror(problem)));
    } else {
        parse_file(work, file, bytes);
    }
    file->size = bytes.length;
    file->identity = identity_of(file->path);
    free(bytes.chars);
}

static const preset_file *find_file(expansion *self, const char *path, bool is_shipped) {
    preset_file *file = table_find(&self->files, hash_string(path));
    if (!file) {
        arena *memory = &self->work->graph->memory;
        file = arena_new(memory, preset_file, 1);
        file->path = arena_string(memory, path);
        table_add(&self->files, hash_string(path), file);
        load_file(self->work, file, is_shipped);
    }
    return file;
}

static char *describe_unknown_name(const char *folder, const char *name) {
    static const param_value any = {.string = "####.json"};
    param_value pattern = any;
    pattern.folder = folder;
    glob_t shipped;
    param_find_sequence(&pattern, &shipped);
    nearest_name search = {.wrong = name};
    for (size_t i = 0; i < shipped.gl_pathc; i++) {
        *strrchr(shipped.gl_pathv[i], '.') = '\0';
        nearest_offer(&search, path_file_name(shipped.gl_pathv[i]));
    }
    char *message = string_format("no preset \"%s\" ships with Mane, and a file of your own needs "
                                  "its extension%s",
                                  name, nearest_advice(&search));
    globfree(&shipped);
    return message;
}

static char *describe_circle(const scope *user, const preset_file *file) {
    char *chain = alloc_string(file->path);
    for (; user; user = user->parent) {
        char *longer = string_format("%s -> %s", user->path, chain);
        free(chain);
        chain = longer;
        if (hash_equal(user->identity, file->identity)) {
            char *message = string_format("the preset %s includes itself: %s", file->path, chain);
            free(chain);
            return message;
        }
    }
    free(chain);
    return NULL;
}

static int depth_of(const scope *file) {
    return file->parent ? 1 + depth_of(file->parent) : 0;
}

/* NULL, with the draft's failure, when its "preset" is no name. */
static const char *read_name(build *work, draft *instance) {
    static const mane_param key = {
        .name = "preset", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED};
    const cJSON *item = json_get(instance->item, "preset");
    problems found = {0};
    param_value name = {0};
    bool parsed = param_check_variables(work->source->guard, item, &found) &&
                  param_parse(&work->graph->memory, &key, item, &name, &found);
    instance->failure = keep_problems(work, &found);
    return parsed ? name.string : NULL;
}

static const preset_file *locate(expansion *self, draft *instance, const char *name) {
    bool is_shipped = is_identifier(name);
    char *folder = is_shipped ? path_join(self->work->source->plugins->own_folder, "presets/")
                              : path_folder(instance->in->path);
    char *path = is_shipped ? string_format("%s%s.json", folder, name) : path_join(folder, name);
    const preset_file *file = find_file(self, path, is_shipped);
    self->bytes += file->size;
    char *refusal = !file->failure              ? describe_circle(instance->in, file)
                    : is_shipped && !file->size ? describe_unknown_name(folder, name)
                                                : alloc_string(file->failure);
    if (!refusal && depth_of(instance->in) == MAX_PRESET_DEPTH) {
        refusal = string_format("the preset %s is nested deeper than the limit of %d", file->path,
                                MAX_PRESET_DEPTH);
    }
    instance->failure = refusal ? keep_string(self->work, refusal) : NULL;
    free(path);
    free(folder);
    return instance->failure ? NULL : file;
}

static scope *open_scope(build *work, const draft *instance, const preset_file *file,
                         const char *name) {
    arena *memory = &work->graph->memory;
    const scope *parent = instance->in;
    char *folder = path_folder(name);
    scope *inner = arena_new(memory, scope, 1);
    *inner = (scope){.parent = parent,
                     .root = file->root,
                     .path = file->path,
                     .folder_from_graph =
                         keep_string(work, path_join(parent->folder_from_graph, folder)),
                     .identity = file->identity,
                     .is_shipped = is_identifier(name),
                     .names = arena_new(memory, name_space, 1),
                     .params.scene = &work->graph->scene};
    inner->names->prefix =
        keep_string(work, string_format("%s%s/", parent->names->prefix, instance->item->string));
    list_push(&work->spaces, inner->names);
    free(folder);
    return inner;
}

static void add_drafts(expansion *self, scope *file) {
    size_t prefix_length = strlen(file->names->prefix);
    for (const cJSON *item = json_get(file->root, "nodes")->child; item; item = item->next) {
        list_push(&self->work->drafts, (draft){.item = item, .in = file});
        self->bytes += prefix_length;
    }
}

static void expand(expansion *self, size_t index) {
    build *work = self->work;
    draft *instance = &work->drafts.items[index];
    const char *name = read_name(work, instance);
    const preset_file *file = name ? locate(self, instance, name) : NULL;
    if (file) {
        instance->inner = open_scope(work, instance, file, name);
        add_drafts(self, instance->inner);
    }
    bool too_many = work->drafts.count > MAX_NODES;
    if (name && (too_many || self->bytes > MAX_GRAPH_BYTES)) {
        self->limit_passed = keep_string(
            work, string_format("with the preset %s written out, the graph passes the limit of %s",
                                name, too_many ? "100,000 nodes" : "64 MB"));
    }
}

static bool is_instance(const draft *at) {
    return json_get(at->item, "preset") != NULL;
}

void draft_nodes(build *self, scope *top) {
    expansion all = {.work = self, .bytes = self->source->bytes.length};
    top->identity = identity_of(top->path);
    add_drafts(&all, top);
    size_t own_count = self->drafts.count;
    for (size_t i = 0; i < self->drafts.count && !all.limit_passed; i++) {
        if (is_instance(&self->drafts.items[i])) {
            expand(&all, i);
        }
    }
    self->drafts.count = all.limit_passed ? own_count : self->drafts.count;
    for (size_t i = 0; all.limit_passed && i < own_count; i++) {
        self->drafts.items[i].inner = NULL;
        self->drafts.items[i].failure = all.limit_passed;
    }
    table_free(&all.files);
}
