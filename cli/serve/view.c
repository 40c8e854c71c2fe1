/* Answers a `view`: its geometry first, and then, while the page draws, the `status`. */
#include "messages.h"
#include "serve/evaluator.h"
#include "serve/field.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FRAMES_LISTED = 10000 };

static void hold(mane_live *live, const cJSON *asked) {
    mane_hand hand = {.struct_size = sizeof hand};
    for (int axis = 0; asked && axis < 3; axis++) {
        hand.from[axis] = cJSON_GetArrayItem(member(asked, "from"), axis)->valuedouble;
        hand.to[axis] = cJSON_GetArrayItem(member(asked, "to"), axis)->valuedouble;
        hand.radius = member(asked, "radius")->valuedouble;
    }
    mane_live_hold(live, asked ? &hand : NULL);
}

static mane_status evaluate(session *work, viewer *asker, const cJSON *request,
                            const string_list *outputs, const mane_value **values) {
    double frame = member(request, "frame")->valuedouble;
    if (cJSON_IsTrue(member(request, "live"))) {
        asker->live = asker->live ? asker->live : mane_live_create(work->engine);
        hold(asker->live, member(request, "hand"));
        return mane_live_step(asker->live, work->graph, frame, outputs->items, outputs->count,
                              values, &work->error);
    }
    mane_live_destroy(asker->live);
    asker->live = NULL;
    for (size_t i = 0; i < outputs->count && work->error.status == MANE_OK; i++) {
        values[i] = mane_graph_evaluate(work->graph, outputs->items[i], frame, &work->error);
    }
    return work->error.status;
}

static packet *draw(const mane_scene *scene, viewer *asker, const cJSON *request,
                    const string_list *outputs, const mane_value **values, double seconds) {
    double frame = member(request, "frame")->valuedouble;
    const cJSON *density = member(request, "density");
    const cJSON *most_points = member(request, "max_points");
    picture now = {.density = density ? density->valuedouble : 1,
                   .most_points = most_points ? most_points->valuedouble : INFINITY};
    for (size_t i = 0; i < outputs->count; i++) {
        picture_add(&now, outputs->items[i], values[i]);
    }
    cJSON *header = new_message("geometry", request);
    cJSON_AddNumberToObject(header, "revision", asker->revision);
    cJSON_AddNumberToObject(header, "frame", frame);
    cJSON_AddBoolToObject(header, "live", asker->live != NULL);
    cJSON_AddNumberToObject(header, "seconds", seconds);
    cJSON_AddItemToObject(header, "fields",
                          describe_fields(scene, frame, outputs->items, values, outputs->count));
    packet *message = encode_geometry(header, &now, &asker->shown, member(request, "attributes"));
    picture_clear(&asker->shown);
    asker->shown = now;
    return message;
}

/* Listing stops early when jobs are waiting, unless the page's list is out of date. */
static void list_cached_frames(evaluator *self, const job *work, viewer *asker) {
    const char *output = cJSON_GetStringValue(member(work->request, "outputs")->child);
    const double oldest_seconds = 0.5;
    const double longest_seconds = 0.01;
    mane_graph *graph = self->work->graph;
    double began = seconds_now();
    double insists_until = began - asker->listed_at > oldest_seconds ? began + longest_seconds : 0;
    double first = mane_graph_scene(graph)->first_frame;
    cJSON *frames = cJSON_CreateArray();
    for (int i = 0; output && i < MOST_FRAMES_LISTED && first + i <= mane_graph_last_frame(graph);
         i++) {
        if (seconds_now() > insists_until && jobs_are_waiting(self->jobs)) {
            asker->listed_at = insists_until > 0 ? began : asker->listed_at;
            cJSON_Delete(frames);
            return;
        }
        if (mane_graph_readiness(graph, output, first + i) != MANE_NOT_CACHED) {
            cJSON_AddItemToArray(frames, cJSON_CreateNumber(first + i));
        }
    }
    if (work->cancelled) {
        cJSON_Delete(frames); /* a cancelled engine finds nothing */
        return;
    }
    cJSON_Delete(asker->cached);
    asker->cached = frames;
    asker->listed_at = began;
}

static void tell_status(evaluator *self, const job *work, viewer *asker,
                        const mane_node_stats *before) {
    cJSON *message = new_message("status", NULL);
    cJSON_AddNumberToObject(message, "revision", asker->revision);
    cJSON_AddItemToObject(message, "nodes", describe_work(self->work, before, asker->seconds));
    if (!self->stroke.node) {
        list_cached_frames(self, work, asker);
    }
    cJSON_AddItemToObject(message, "cached",
                          asker->cached ? cJSON_Duplicate(asker->cached, true)
                                        : cJSON_CreateArray());
    answer(self, asker->page, message);
}

mane_status answer_view(evaluator *self, const job *work) {
    viewer *asker = viewer_of(self, work->page);
    string_list outputs = strings_of(member(work->request, "outputs"));
    const mane_value *values[MOST_OUTPUTS] = {0};
    mane_node_stats *before = copy_stats(self->work->graph);
    double began = seconds_now();
    bool is_thinned = thin_for_stroke(self, work->request);
    mane_status status = evaluate(self->work, asker, work->request, &outputs, values);
    if (is_thinned) {
        end_thinning(self);
    }
    status = work->abandoned ? MANE_CANCELLED : status;
    if (status == MANE_OK) {
        packet *message = draw(mane_graph_scene(self->work->graph), asker, work->request, &outputs,
                               values, seconds_now() - began);
        jobs_post(self->jobs, (news){.page = work->page, .message = message});
    } else if (status != MANE_CANCELLED) {
        answer_failure(self, work);
    }
    if (status != MANE_CANCELLED) {
        tell_status(self, work, asker, before);
    }
    for (size_t i = 0; i < outputs.count; i++) {
        mane_value_release(values[i]);
    }
    free(before);
    free(outputs.items);
    return status;
}
