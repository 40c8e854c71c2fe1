/* Answers a `stroke`. Between its parts it is an edit of the graph in the engine; its last part
 * makes a revision, for the page to name in the text. */
#include "serve/evaluator.h"

#include <stdlib.h>
#include <string.h>

void drop_stroke(evaluator *self) {
    if (self->stroke.node) {
        mane_graph_end_edit(self->work->graph);
    }
    free(self->stroke.node);
    self->stroke = (open_stroke){0};
}

static bool is_overridden(const evaluator *self, const char *node) {
    const string_list *overrides = &self->work->given.overrides;
    for (size_t i = 0; i < overrides->count; i++) {
        const char *rest = overrides->items[i] + strlen(node);
        if (strncmp(overrides->items[i], node, strlen(node)) == 0 &&
            (strncmp(rest, ".path=", strlen(".path=")) == 0 ||
             strncmp(rest, ".revision=", strlen(".revision=")) == 0)) {
            return true;
        }
    }
    return false;
}

/* To free, or NULL. */
static char *refuse_node(const evaluator *self, const job *work) {
    const char *name = text_member(work->request, "node");
    const mane_node_info *node = mane_graph_find_node(self->work->graph, name);
    bool continued = cJSON_IsTrue(member(member(work->request, "stroke"), "continued"));
    if (continued && self->stroke.page != work->page) {
        return string_format("the stroke cannot go on, since it has ended");
    }
    if (node && node->instance) {
        return string_format("%s is inside a preset; open %s to work on it", name,
                             node->instance->preset);
    }
    return is_overridden(self, name) ? string_format("--set overrides the file of %s", name) : NULL;
}

static cJSON *finish(evaluator *self, const job *work, const char *path, const mane_array *bytes) {
    hand_file file = {(unsigned char *)bytes->data, bytes->count * mane_element_size(bytes)};
    if (hand_file_fault(file, magic_of(path))) {
        return new_failure(work->request, "\"path\" of `stroke` must have the node's extension");
    }
    int problem = revisions_add(self->store, self->work->engine, path, file);
    cJSON *message = new_message("stroked", work->request);
    cJSON_AddStringToObject(message, "revision", revision_of(file).hex);
    if (problem) {
        cJSON_AddStringToObject(message, "error", strerror(problem));
    }
    return message;
}

static void apply_part(evaluator *self, const job *work, const char *path) {
    const char *node = text_member(work->request, "node");
    const cJSON *stroke = member(work->request, "stroke");
    if (!cJSON_IsTrue(member(stroke, "continued"))) {
        drop_stroke(self);
        self->stroke = (open_stroke){work->page, .node = alloc_string(node)};
    }
    char *text = must_have(cJSON_PrintUnformatted(stroke));
    const mane_value *edited =
        mane_graph_edit(self->work->graph, node, member(work->request, "frame")->valuedouble, text,
                        &self->work->error);
    cJSON_free(text);
    const mane_array *file = edited ? mane_value_get(edited, MANE_WHOLE, "file") : NULL;
    if (edited) {
        answer(self, work->page,
               file ? finish(self, work, path, file) : new_message("stroked", work->request));
    } else if (self->work->error.status == MANE_CANCELLED) {
        return;
    } else {
        answer_failure(self, work);
    }
    if (file || !edited) {
        drop_stroke(self);
    }
}

mane_status answer_stroke(evaluator *self, const job *work) {
    if (strcmp(text_member(work->request, "type"), "drop_stroke") == 0) {
        if (self->stroke.page == work->page) {
            drop_stroke(self);
        }
        answer(self, work->page, new_message("stroked", work->request));
        return MANE_OK;
    }
    const char *why_not = NULL;
    const char *named = text_member(work->request, "path");
    char *path = revisions_locate(self->store, named, &why_not);
    char *refusal = path ? refuse_node(self, work)
                         : string_format("strokes cannot be kept in %s: %s", named, why_not);
    if (refusal) {
        answer(self, work->page, new_failure(work->request, refusal));
    } else {
        apply_part(self, work, path);
    }
    free(refusal);
    free(path);
    return self->work->error.status;
}

static mane_digest digest_of_stroked(const evaluator *self, double frame) {
    const mane_value *value =
        mane_graph_evaluate(self->work->graph, self->stroke.node, frame, NULL);
    mane_digest digest = value ? mane_value_digest(value) : (mane_digest){{0}};
    mane_value_release(value);
    return digest;
}

/* The engine passes over the edit of a node whose input the density changes. */
bool thin_for_stroke(evaluator *self, const cJSON *view) {
    const cJSON *share = member(view, "stroke_density");
    if (!share || !self->stroke.node || cJSON_IsTrue(member(view, "live"))) {
        return false;
    }
    mane_graph *graph = self->work->graph;
    self->is_muted = true;
    if (!self->stroke.is_tried) {
        double frame = member(view, "frame")->valuedouble;
        mane_digest whole = digest_of_stroked(self, frame);
        mane_graph_thin(graph, share->valuedouble);
        self->stroke.can_thin = strcmp(whole.hex, digest_of_stroked(self, frame).hex) == 0;
        self->stroke.is_tried = share->valuedouble < 1;
    }
    mane_graph_thin(graph, self->stroke.can_thin ? share->valuedouble : 1);
    return true;
}

void end_thinning(evaluator *self) {
    mane_graph_thin(self->work->graph, 1);
    self->is_muted = false;
}
