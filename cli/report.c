/* The file that --report names. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool make_parent_folders(const char *path) {
    bool made = true;
    for (const char *slash = strchr(path + (path[0] == '/'), '/'); slash && made;
         slash = strchr(slash + 1, '/')) {
        char *folder = formatted("%.*s", (int)(slash - path), path);
        made = access(folder, F_OK) == 0 || mkdir(folder, 0777) == 0 || errno == EEXIST;
        free(folder);
    }
    return made;
}

static bool write_line(const char *path, const char *line) {
    FILE *file = make_parent_folders(path) ? fopen(path, "w") : NULL;
    if (!file) {
        return false;
    }
    bool written = fprintf(file, "%s\n", line) >= 0;
    return fclose(file) == 0 && written;
}

/* A device or a link, such as /dev/stdout, is written through instead of being replaced. */
static bool replace_file(const char *path, const char *line) {
    struct stat existing;
    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        return write_line(path, line);
    }
    char *temporary = formatted("%s.%ld.partial", path, (long)getpid());
    bool replaced = write_line(temporary, line) && rename(temporary, path) == 0;
    int cause = errno;
    (void)unlink(temporary);
    free(temporary);
    errno = cause;
    return replaced;
}

mane_status write_report(const session *self, double seconds) {
    cJSON *report = describe_run(self->graph, seconds);
    char *text = cJSON_Print(report);
    mane_status status = MANE_OK;
    if (!text || !replace_file(self->given.report, text)) {
        status = complain(MANE_FAILED, "cannot write the report %s: %s", self->given.report,
                          strerror(errno));
    }
    cJSON_free(text);
    cJSON_Delete(report);
    return status;
}
