#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool write_text(const char *path, const char *text) {
    FILE *file = make_parent_folders(path) ? fopen(path, "w") : NULL;
    if (!file) {
        return false;
    }
    bool written = fputs(text, file) >= 0;
    return fclose(file) == 0 && written;
}
