#include "serve/listing.h"

#include "alloc.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_entry(cJSON *message, const confinement *rules, const char *folder,
                      const char *name) {
    char *path = string_format("%s/%s", folder, name);
    struct stat status;
    if (name[0] != '.' && confinement_shows(rules, path) && stat(path, &status) == 0) {
        const char *kind = S_ISDIR(status.st_mode) ? "folders" : "files";
        cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(message, kind),
                             cJSON_CreateString(name));
    }
    free(path);
}

cJSON *list_folder(const confinement *rules, const cJSON *request) {
    const char *folder = text_member(request, "folder");
    if (!confinement_shows(rules, folder)) {
        return new_failure(request, "that is outside the graph's folder and those of --browse");
    }
    DIR *listing = opendir(folder);
    if (!listing) {
        return new_failure(request, strerror(errno));
    }
    cJSON *message = new_message("listing", request);
    cJSON_AddArrayToObject(message, "folders");
    cJSON_AddArrayToObject(message, "files");
    for (const struct dirent *each = NULL; (each = readdir(listing));) {
        add_entry(message, rules, folder, each->d_name);
    }
    (void)closedir(listing);
    return message;
}
