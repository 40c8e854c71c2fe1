/* Each simulation is one job that fills the shared cache. After them, the sinks that write a file
 * for each frame run in chunks, and every other sink has one job for the whole shot. */
#include "alloc.h"
#include "farm.h"
#include "folders.h"
#include "session.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_CHUNK = 10 };

typedef struct planner {
    session *self;
    char *folder, *program, *cache, *logs;
    size_t node_count;
    const cJSON **simulation_jobs; /* by node */
    cJSON *jobs;
} planner;

static void add_text(cJSON *array, const char *text) {
    cJSON_AddItemToArray(array, cJSON_CreateString(text));
}

static void add_flag(cJSON *line, const char *flag, const char *value) {
    add_text(line, flag);
    add_text(line, value);
}

/* Frees `value`. */
static void add_owned_flag(cJSON *line, const char *flag, char *value) {
    add_flag(line, flag, value);
    free(value);
}

static void add_common_flags(const planner *plan, cJSON *line) {
    const options *given = &plan->self->given;
    add_flag(line, "--cache", plan->cache);
    if (given->no_scripts) {
        add_text(line, "--no-scripts");
    }
    if (given->out) {
        add_flag(line, "--out", given->out);
    }
    for (size_t i = 0; i < given->overrides.count; i++) {
        add_flag(line, "--set", given->overrides.items[i]);
    }
    for (size_t i = 0; i < given->plugins.count; i++) {
        add_flag(line, "--plugins", given->plugins.items[i]);
    }
    const struct {
        const char *flag;
        size_t number;
    } numbers[] = {{"--threads", given->threads},
                   {"--memory", given->memory_bytes},
                   {"--cache-size", given->cache_bytes}};
    for (size_t i = 0; i < MANE_COUNT(numbers); i++) {
        if (numbers[i].number) {
            add_owned_flag(line, numbers[i].flag, string_format("%zu", numbers[i].number));
        }
    }
}

/* The name holds only what is safe in a file name and a scheduler's listing. */
static cJSON *add_job(const planner *plan, const char *kind, const char *node) {
    char *name = string_format("%d-%s%s%.40s", cJSON_GetArraySize(plan->jobs) + 1, kind,
                               node[0] ? "-" : "", node);
    for (char *c = name; *c; c++) {
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-", *c)) {
            *c = '_';
        }
    }
    cJSON *job = cJSON_CreateObject();
    cJSON_AddStringToObject(job, "name", name);
    cJSON_AddStringToObject(job, "kind", kind);
    cJSON_AddArrayToObject(job, "after");
    cJSON_AddArrayToObject(job, "commands");
    cJSON_AddItemToArray(plan->jobs, job);
    free(name);
    return job;
}

/* Makes the job wait for the simulations upstream of these nodes. */
static void add_waits(const planner *plan, cJSON *job, const string_list *nodes) {
    const mane_graph *graph = plan->self->graph;
    bool *upstream =
        memset(alloc_resized(NULL, plan->node_count, sizeof(bool)), 0, plan->node_count);
    for (size_t i = 0; i < nodes->count; i++) {
        upstream[mane_graph_find_node(graph, nodes->items[i])->index] = true;
    }
    size_t count = 0;
    while (mane_graph_link(graph, count)) {
        count++;
    }
    while (count-- > 0) {
        const mane_link_info *link = mane_graph_link(graph, count);
        upstream[mane_graph_find_node(graph, link->from_node)->index] |=
            upstream[mane_graph_find_node(graph, link->to_node)->index];
    }
    for (size_t i = 0; i < plan->node_count; i++) {
        if (upstream[i] && plan->simulation_jobs[i]) {
            add_text((cJSON *)field(job, "after"),
                     field(plan->simulation_jobs[i], "name")->valuestring);
        }
    }
    free(upstream);
}

/* The caller adds the frames. */
static cJSON *add_command(const planner *plan, cJSON *job, const string_list *nodes) {
    cJSON *commands = (cJSON *)field(job, "commands");
    cJSON *line = cJSON_CreateArray();
    add_text(line, plan->program);
    add_flag(line, "run", plan->self->given.operands.items[0]);
    add_common_flags(plan, line);
    add_owned_flag(line, "--report",
                   string_format("%s/%s-%d.json", plan->logs, field(job, "name")->valuestring,
                                 cJSON_GetArraySize(commands)));
    for (size_t i = 0; i < nodes->count; i++) {
        add_flag(line, "--node", nodes->items[i]);
    }
    cJSON_AddItemToArray(commands, line);
    return line;
}

/* Each evenly spaced run of frames becomes one range. */
static void add_frame_flags(cJSON *line, const double *frames, size_t count) {
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        double step =
            first + 1 < count ? round((frames[first + 1] - frames[first]) * 1e9) / 1e9 : 0;
        while (step != 0 && last + 1 < count &&
               fabs(frames[last + 1] - frames[last] - step) < 1e-10) {
            last++;
        }
        add_owned_flag(line, "--frames",
                       last == first ? string_format("%.15g", frames[first])
                       : step == 1
                           ? string_format("%.15g:%.15g", frames[first], frames[last])
                           : string_format("%.15g:%.15g:%.15g", frames[first], frames[last], step));
    }
}

static void add_simulation_job(void *user, const mane_node_info *node, double first, double last) {
    planner *plan = user;
    const char *name = node->name;
    string_list nodes = {&name, 1};
    cJSON *job = add_job(plan, "simulate", name);
    add_waits(plan, job, &nodes);
    add_owned_flag(add_command(plan, job, &nodes), "--frames",
                   string_format("%.15g:%.15g", first, last));
    plan->simulation_jobs[node->index] = job;
}

static void add_output_job(const planner *plan, cJSON *job, const string_list *nodes,
                           size_t chunk) {
    const options *given = &plan->self->given;
    add_waits(plan, job, nodes);
    for (size_t first = 0; first < given->frame_count; first += chunk) {
        size_t left = given->frame_count - first;
        add_frame_flags(add_command(plan, job, nodes), given->frames + first,
                        left < chunk ? left : chunk);
    }
}

/* Whether `name`, which is "node" or "node.port", is of this node. */
static bool names_node(const mane_graph *graph, const char *name, const mane_node_info *node) {
    const mane_node_info *whole = mane_graph_find_node(graph, name);
    size_t length = strlen(node->name);
    return whole ? whole == node
                 : strncmp(name, node->name, length) == 0 && strrchr(name, '.') == name + length;
}

static bool is_wanted(const session *self, const mane_node_info *node) {
    bool is_sink = node->op->output_count == 0 && !node->preset;
    bool wanted = self->given.nodes.count == 0 && is_sink;
    for (size_t i = 0; i < self->given.nodes.count; i++) {
        wanted |= names_node(self->graph, self->given.nodes.items[i], node);
    }
    return wanted && !(is_sink && node->bypass);
}

static void add_output_jobs(const planner *plan) {
    const options *given = &plan->self->given;
    string_list chunked = {0};
    for (size_t i = 0; i < plan->node_count; i++) {
        const mane_node_info *node = mane_graph_node(plan->self->graph, i);
        const char *name = node->name;
        if (is_wanted(plan->self, node) && (node->writes_sequence || node->op->output_count > 0)) {
            append(&chunked, name);
        } else if (is_wanted(plan->self, node)) {
            add_output_job(plan, add_job(plan, "shot", name), &(string_list){&name, 1},
                           given->frame_count);
        }
    }
    if (chunked.count) {
        add_output_job(plan, add_job(plan, "frames", ""), &chunked,
                       given->chunk ? given->chunk : DEFAULT_CHUNK);
    }
    free(chunked.items);
}

static void find_places(planner *plan) {
    const options *given = &plan->self->given;
    plan->folder = getcwd(NULL, 0);
    plan->program = string_format("%s/mane", program_folder());
    plan->folder = plan->folder ? plan->folder : string_format(".");

    plan->cache = given->cache ? alloc_string(given->cache)
                               : string_format("%s/mane-cache", given->out ? given->out : ".");
    /* The jobs' reports would create it for this user alone. A cache that is new is no one else's.
     */
    make_shared_folder(plan->cache, "jobs");
    /* Each submission gets its own folder, since shots share a cache. */
    plan->logs =
        string_format("%s/jobs/%lld-%ld", plan->cache, (long long)time(NULL), (long)getpid());
}

cJSON *plan_farm(session *self) {
    planner plan = {.self = self};
    while (mane_graph_node(self->graph, plan.node_count)) {
        plan.node_count++;
    }
    size_t bytes = plan.node_count * sizeof(cJSON *);
    plan.simulation_jobs = memset(alloc_resized(NULL, bytes, 1), 0, bytes);
    find_places(&plan);
    cJSON *whole = cJSON_CreateObject();
    cJSON_AddStringToObject(whole, "folder", plan.folder);
    cJSON_AddStringToObject(whole, "logs", plan.logs);
    plan.jobs = cJSON_AddArrayToObject(whole, "jobs");
    mane_run_options wanted = run_options(self);
    /* Each job would check only its own share. */
    if (mane_graph_check_outputs(self->graph, &wanted, NULL, 0, &self->error) == MANE_OK &&
        mane_graph_forecast(self->graph, &wanted, add_simulation_job, &plan, &self->error) ==
            MANE_OK) {
        add_output_jobs(&plan);
    } else {
        cJSON_Delete(whole);
        whole = NULL;
    }
    free(plan.simulation_jobs);
    free(plan.folder);
    free(plan.program);
    free(plan.cache);
    free(plan.logs);
    return whole;
}
