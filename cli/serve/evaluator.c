#include "serve/evaluator.h"

#include "alloc.h"
#include "messages.h"
#include "serve/presets.h"
#include "serve/unchecked.h"
#include "session.h"
#include "signals.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void relay_message(void *user, mane_level level, const char *text) {
    evaluator *self = user;
    if (self->is_muted) {
        return;
    }
    if (level != MANE_NOTE) {
        show_message(self->work, level, text);
    }
    answer(self, ALL_PAGES, new_notice(level, text));
}

/* ---- The engine and the graph ---------------------------------------------------------------- */

static const char *note_input(void *user, mane_access kind, const char *subject) {
    evaluator *self = user;
    const char *refusal = confinement_guard(self->rules, kind, subject);
    if (!refusal && kind == MANE_ACCESS_READ && self->is_loading && !strstr(subject, "####") &&
        !magic_of(subject)) {
        cJSON_AddBoolToObject(self->inputs, subject, access(subject, F_OK) == 0);
    }
    return refusal;
}

/* One of the inputs that has come or gone since the last call, or NULL. */
static const char *recheck_inputs(evaluator *self) {
    const char *changed = NULL;
    for (cJSON *each = self->inputs ? self->inputs->child : NULL; each; each = each->next) {
        bool is_there = access(each->string, F_OK) == 0;
        if (is_there != (bool)cJSON_IsTrue(each)) {
            each->type = is_there ? cJSON_True : cJSON_False;
            changed = each->string;
        }
    }
    return changed;
}

/* The vetter's old engine goes first, since a library that it holds would not be loaded anew. */
static bool create_engines(evaluator *self) {
    uv_mutex_lock(&self->saves.lock);
    close_engine(&self->saves.work);
    bool created =
        create_engine(self->work, relay_message, self) == MANE_OK && vetter_load(&self->saves);
    uv_mutex_unlock(&self->saves.lock);
    return created;
}

static bool open_engine(evaluator *self) {
    session *work = self->work;
    if (!create_engines(self)) {
        jobs_post(self->jobs, (news){.kind = NEWS_ENDED});
        return false;
    }
    work->graph = parse_guarded(self, self->text, note_input, self);
    self->files_watched = 0;
    revisions_lend(self->store, work->engine);
    jobs_set_engine(self->jobs, work->engine);
    cJSON *paths = cJSON_CreateArray();
    const char *path = NULL;
    for (size_t i = 0; (path = mane_engine_plugin_path(work->engine, i)); i++) {
        cJSON_AddItemToArray(paths, cJSON_CreateString(path));
    }
    jobs_post(self->jobs, (news){.kind = NEWS_PATHS, .json = paths});
    jobs_post(self->jobs, (news){.kind = NEWS_CATALOG, .json = describe_catalog(work->engine)});
    return true;
}

static void shut_engine(evaluator *self) {
    for (viewer *each = self->viewers; each; each = each->next) {
        release_values(each);
    }
    drop_stroke(self);
    jobs_set_engine(self->jobs, NULL);
    close_engine(self->work);
}

static void set_text(evaluator *self, const char *text) {
    char *copy = alloc_string(text);
    free(self->text);
    self->text = copy;
    cJSON_Delete(self->inputs);
    self->inputs = cJSON_CreateObject();
    self->is_loading = true;
    mane_graph_replace(self->work->graph, copy, strlen(copy), NULL);
    self->is_loading = false;
}

/* Inspecting finds the files that are named inside other files. */
static void trust(evaluator *self, const char *text, const char *shown) {
    uv_mutex_lock(&self->saves.lock);
    self->rules->trusting = true;
    mane_graph_replace(self->work->graph, text, strlen(text), NULL);
    mane_graph_inspect(self->work->graph, NULL);
    self->rules->trusting = false;
    trust_settings(&self->rules->settings, text);
    uv_mutex_unlock(&self->saves.lock);
    free(self->trusted_text);
    self->trusted_text = alloc_string(text);
    set_text(self, shown);
}

/* The presets that the graph's file names are trusted as it is. A page cannot change one. */
static void reread_presets(evaluator *self) {
    uv_mutex_lock(&self->saves.lock);
    self->rules->trusting = true;
    mane_graph_replace(self->work->graph, self->trusted_text, strlen(self->trusted_text), NULL);
    self->rules->trusting = false;
    uv_mutex_unlock(&self->saves.lock);
    set_text(self, self->text);
}

static void watch_new_files(evaluator *self) {
    cJSON *paths = NULL;
    const char *path = NULL;
    for (; (path = mane_graph_input_file(self->work->graph, self->files_watched));
         self->files_watched++) {
        paths = paths ? paths : cJSON_CreateArray();
        cJSON_AddItemToArray(paths, cJSON_CreateString(path));
    }
    if (paths) {
        jobs_post(self->jobs, (news){.kind = NEWS_PATHS, .json = paths});
    }
}

static void look_for_changes(evaluator *self) {
    if (mane_engine_plugins_changed(self->work->engine)) {
        shut_engine(self);
        open_engine(self);
        return;
    }
    const char *come_or_gone = recheck_inputs(self);
    const char *changed = mane_graph_refresh_changed(self->work->graph);
    bool is_rewritten = changed != NULL;
    changed = changed ? changed : come_or_gone;
    if (changed) {
        cJSON *message = new_message("reload", NULL);
        char *reason = string_format("%s has changed", changed);
        cJSON_AddStringToObject(message, "reason", reason);
        free(reason);
        if (magic_of(changed)) {
            cJSON_AddTrueToObject(message, "quiet"); /* as after each save */
        }
        if (is_rewritten) {
            reread_presets(self);
        }
        answer(self, ALL_PAGES, message);
    }
}

/* ---- Requests -------------------------------------------------------------------------------- */

static void answer_edit(evaluator *self, const job *work) {
    viewer *editor = viewer_of(self, work->page);
    editor->revision = member(work->request, "revision")->valuedouble;
    cJSON_Delete(editor->cached);
    editor->cached = NULL;
    editor->listed_at = 0;
    set_text(self, text_member(work->request, "text"));
    cJSON *message = describe_graph_state(self->work->graph, editor->revision);
    cJSON_AddItemToObject(message, "preset_texts",
                          describe_preset_texts(self->work->graph, editor->presets));
    cJSON *missing = cJSON_AddArrayToObject(message, "missing");
    for (const cJSON *each = self->inputs->child; each; each = each->next) {
        if (cJSON_IsFalse(each)) {
            cJSON_AddItemToArray(missing, cJSON_CreateString(each->string));
        }
    }
    answer(self, work->page, message);
}

static mane_status answer_digest(evaluator *self, const job *work) {
    mane_error *error = &self->work->error;
    const mane_value *value =
        mane_graph_evaluate(self->work->graph, text_member(work->request, "output"),
                            member(work->request, "frame")->valuedouble, error);
    if (value) {
        cJSON *message = new_message("digest", work->request);
        cJSON_AddStringToObject(message, "digest", mane_value_digest(value).hex);
        answer(self, work->page, message);
    } else if (error->status != MANE_CANCELLED) {
        answer_failure(self, work);
    }
    mane_value_release(value);
    return error->status;
}

/* False when it was cancelled, and has yet to be answered. */
static bool carry_out(evaluator *self, const job *work) {
    switch (work->kind) {
    case JOB_TRUST:
        trust(self, text_member(work->request, "text"), text_member(work->request, "shown"));
        break;
    case JOB_EDIT:
        answer_edit(self, work);
        break;
    case JOB_SAVE: /* the vetter's */
        break;
    case JOB_LOOK:
        look_for_changes(self);
        break;
    case JOB_LEAVE:
        if (self->stroke.page == work->page) {
            drop_stroke(self);
        }
        forget_viewer(self, work->page);
        break;
    case JOB_VIEW:
        return answer_view(self, work) != MANE_CANCELLED;
    case JOB_STROKE:
        return answer_stroke(self, work) != MANE_CANCELLED;
    case JOB_DIGEST:
        return answer_digest(self, work) != MANE_CANCELLED;
    case JOB_RUN:
        answer_run(self, work);
        break;
    case JOB_SERVER_RUN:
        run_for_server(self, work, answer_edit);
        break;
    }
    return true;
}

static void work_until_closed(void *user) {
    evaluator *self = user;
    use_spare_stack(true);
    if (open_engine(self)) {
        trust(self, self->text, self->text);
    }
    const job *work = NULL;
    while (self->work->graph) {
        mane_error_clear(&self->work->error);
        watch_new_files(self);
        if (!(work = jobs_begin(self->jobs))) {
            break;
        }
        jobs_end(self->jobs, !carry_out(self, work));
    }
    while (self->viewers) {
        forget_viewer(self, self->viewers->page);
    }
    shut_engine(self);
    use_spare_stack(false);
}

int evaluator_start(evaluator *self, const char *text) {
    int problem = vetter_start(&self->saves, &self->work->given, self->rules, self->jobs);
    if (problem) {
        return problem;
    }
    self->text = alloc_string(text);
    problem = uv_thread_create(&self->thread, work_until_closed, self);
    if (problem) {
        jobs_close(self->jobs);
        vetter_stop(&self->saves);
        free(self->text);
    }
    return problem;
}

void evaluator_stop(evaluator *self) {
    jobs_close(self->jobs);
    (void)uv_thread_join(&self->thread);
    vetter_stop(&self->saves);
    cJSON_Delete(self->inputs);
    free(self->trusted_text);
    free(self->text);
}
