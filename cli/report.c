#include "report.h"

#include "alloc.h"
#include "files.h"
#include "messages.h"

#include <cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static cJSON *describe_run(const mane_graph *graph, double seconds) {
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "seconds", seconds);
    cJSON *nodes = cJSON_AddObjectToObject(report, "nodes");
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        cJSON *entry = cJSON_AddObjectToObject(nodes, node->name);
        cJSON_AddNumberToObject(entry, "computed", (double)node->stats->computed);
        cJSON_AddNumberToObject(entry, "bound", (double)node->stats->bound);
        cJSON_AddNumberToObject(entry, "cached", (double)node->stats->cached);
        cJSON_AddNumberToObject(entry, "seconds", node->stats->seconds);
    }
    return report;
}

/* A device or a link, such as /dev/stdout, is written through instead of being replaced. */
static bool write_out(const char *path, char *text) {
    struct stat existing;
    return lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode)
               ? write_text(path, text)
               : replace_file(path, (file_bytes){text, strlen(text)});
}

mane_status write_report(const char *path, const mane_graph *graph, double seconds) {
    cJSON *report = describe_run(graph, seconds);
    char *json = cJSON_Print(report);
    char *text = json ? string_format("%s\n", json) : NULL;
    mane_status status = MANE_OK;
    if (!text || !write_out(path, text)) {
        status = complain(MANE_FAILED, "cannot write the report %s: %s", path, strerror(errno));
    }
    free(text);
    cJSON_free(json);
    cJSON_Delete(report);
    return status;
}
