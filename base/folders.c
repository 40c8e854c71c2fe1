#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool make_parent_folders(const char *path) {
    char *folder = strdup(path);
    bool made = folder != NULL;
    for (char *slash = folder; made && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = access(folder, F_OK) == 0 || mkdir(folder, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    free(folder);
    return made;
}

void share_as_folder_is(int file, const char *folder) {
    struct stat outer;
    struct stat own;
    if (stat(folder, &outer) != 0 || fstat(file, &own) != 0 || own.st_uid != geteuid()) {
        return;
    }
    bool with_group = outer.st_mode & S_IWGRP &&
                      (own.st_gid == outer.st_gid || fchown(file, (uid_t)-1, outer.st_gid) == 0);
    mode_t wanted = outer.st_mode & S_IWOTH ? S_IRWXG | S_IRWXO : with_group ? S_IRWXG : 0;
    wanted &= S_ISDIR(own.st_mode) ? ACCESSPERMS : DEFFILEMODE;
    if (wanted & ~own.st_mode) {
        (void)fchmod(file, (own.st_mode & ALLPERMS) | wanted);
    }
}

void make_shared_folder(const char *folder, const char *name) {
    char *path = NULL;
    if (asprintf(&path, "%s/%s", folder, name) < 0) {
        return;
    }
    (void)mkdir(path, 0777);
    int inner = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (inner >= 0) {
        share_as_folder_is(inner, folder);
        (void)close(inner);
    }
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void remove_tree(const char *folder) {
    (void)nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
