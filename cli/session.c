#include "session.h"

#include "alloc.h"
#include "frames.h"
#include "messages.h"
#include "report.h"
#include "signals.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *program_folder(void) {
    static char folder[PATH_MAX];
    if (!folder[0] && realpath("/proc/self/exe", folder)) {
        *strrchr(folder, '/') = '\0';
    }
    return folder[0] ? folder : ".";
}

/* Shared objects only: the folder may be one like /usr/bin, full of other programs' scripts. */
void find_plugins_beside_executable(glob_t *found) {
    const char *folder = program_folder();
    char *pattern = alloc_resized(NULL, 2 * strlen(folder) + sizeof "/*.so", 1);
    char *end = pattern;
    for (; *folder; folder++) {
        end = mempcpy(stpcpy(end, strchr("*?[\\", *folder) ? "\\" : ""), folder, 1);
    }
    memcpy(end, "/*.so", sizeof "/*.so");
    (void)glob(pattern, 0, NULL, found);
    free(pattern);
}

mane_status check_plugin_paths(const options *given) {
    const string_list *named = &given->plugins;
    for (size_t i = 0; i < named->count; i++) {
        if (access(named->items[i], R_OK) != 0) {
            return complain(MANE_INVALID, "--plugins: cannot read %s", named->items[i]);
        }
    }
    return MANE_OK;
}

mane_status create_engine(session *self, void (*on_message)(void *, mane_level, const char *),
                          void *user) {
    const string_list *named = &self->given.plugins;
    if (check_plugin_paths(&self->given) != MANE_OK) {
        return MANE_INVALID;
    }
    glob_t beside = {0};
    find_plugins_beside_executable(&beside);
    size_t count = beside.gl_pathc + named->count;
    const char **paths = alloc_resized(NULL, count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        paths[i] = i < beside.gl_pathc ? beside.gl_pathv[i] : named->items[i - beside.gl_pathc];
    }
    mane_engine_options wanted = {.struct_size = sizeof wanted,
                                  .threads = self->given.threads,
                                  .memory_bytes = self->given.memory_bytes,
                                  .plugin_paths = paths,
                                  .plugin_path_count = count,
                                  .on_message = on_message,
                                  .user = user,
                                  .cache_folder = self->given.cache,
                                  .cache_folder_bytes = self->given.cache_bytes,
                                  .copy_plugins = self->given.watch};
    self->engine = mane_engine_create(&wanted, &self->error);
    free(paths);
    globfree(&beside);
    return self->error.status;
}

void close_engine(session *self) {
    mane_graph_destroy(self->graph);
    mane_engine_destroy(self->engine);
    self->graph = NULL;
    self->engine = NULL;
}

mane_graph_options graph_options(const options *given) {
    return (mane_graph_options){.struct_size = sizeof(mane_graph_options),
                                .overrides = given->overrides.items,
                                .override_count = given->overrides.count,
                                .output_folder = given->out,
                                .no_scripts = given->no_scripts};
}

mane_status load_graph(session *self) {
    mane_graph_options wanted = graph_options(&self->given);
    mane_graph_destroy(self->graph);
    self->graph =
        mane_graph_load(self->engine, self->given.operands.items[0], &wanted, &self->error);
    return self->error.status;
}

size_t count_nodes(const mane_graph *graph) {
    size_t count = 0;
    while (mane_graph_node(graph, count)) {
        count++;
    }
    return count;
}

const mane_node_info *outermost(const mane_node_info *node) {
    while (node->instance) {
        node = node->instance;
    }
    return node;
}

mane_status default_frames(session *self) {
    options *given = &self->given;
    return given->frame_count ? MANE_OK
                              : add_frame_range(&given->frames, &given->frame_count,
                                                mane_graph_scene(self->graph)->first_frame,
                                                mane_graph_last_frame(self->graph), 1);
}

void show_message(void *session_pointer, mane_level level, const char *message) {
    const session *self = session_pointer;
    if (level != MANE_NOTE || !self->given.quiet) {
        print_message(level, message);
    }
}

static void show_progress(void *session_pointer, size_t done, size_t total) {
    const session *self = session_pointer;
    if (!self->given.quiet) {
        print_progress(done, total);
    }
}

static bool is_rising(const options *given) {
    for (size_t i = 1; i < given->frame_count; i++) {
        if (given->frames[i] <= given->frames[i - 1]) {
            return false;
        }
    }
    return true;
}

mane_run_options run_options(session *self) {
    return (mane_run_options){.struct_size = sizeof(mane_run_options),
                              .nodes = self->given.nodes.items,
                              .node_count = self->given.nodes.count,
                              .frames = self->given.frames,
                              .frame_count = self->given.frame_count,
                              .on_progress = show_progress,
                              .user = self,
                              .one_pass = is_rising(&self->given)};
}

mane_status clear_report(session *self, const char *output, const char *written) {
    if (!self->given.report) {
        return MANE_OK;
    }
    mane_run_options wanted = run_options(self);
    if (output) {
        wanted.nodes = &output;
        wanted.node_count = 1;
    }
    const char *paths[] = {self->given.report, written};
    mane_status status =
        mane_graph_check_outputs(self->graph, &wanted, paths, written ? 2 : 1, &self->error);
    self->may_report = status == MANE_OK;
    return status;
}

static void show_error(const mane_error *error) {
    for (const char *line = error->message; line && *line;) {
        size_t length = strcspn(line, "\n");
        complain(error->status, "%.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

mane_status finish_run(session *self, mane_status status, double seconds) {
    show_error(&self->error);
    mane_error_clear(&self->error);
    if (self->may_report && status != MANE_INVALID) {
        mane_status written = write_report(self->given.report, self->graph, seconds);
        status = status == MANE_OK ? written : status;
    }
    self->may_report = false;
    return status;
}

mane_status run_session(const command *chosen, session *self) {
    double began = seconds_now();
    catch_signals();
    mane_status status =
        chosen->needs == NEEDS_NOTHING ? MANE_OK : create_engine(self, show_message, self);
    /* A watch loads the graph itself, and outlasts one that is wrong. */
    if (status == MANE_OK && chosen->needs == NEEDS_GRAPH && !self->given.watch) {
        status = load_graph(self);
    }
    if (status == MANE_OK) {
        set_interruptible(self->engine);
        status = chosen->run(self);
        set_interruptible(NULL);
    }
    status = finish_run(self, status, seconds_now() - began);
    close_engine(self);
    return status;
}
