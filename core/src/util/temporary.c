/* A name is the prefix, 16 hex digits for the writer's machine, 8 for its process and 8 random
 * ones. Those of 0.1.0 have 16 random digits. A lock would not tell whether the writer lives:
 * libraries replace the file that they are given, and some mounts keep locks to one machine. */
#include "util/temporary.h"

#include "folders.h"
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#define PREFIX ".mane-"

enum { MACHINE_DIGITS = 16, PROCESS_DIGITS = 8, ALL_DIGITS = 32, EARLY_DIGITS = 16 };

/* Equal in processes that see each other's ids: those of one boot and one PID namespace. */
static char machine[MACHINE_DIGITS + 1];

static void name_machine(void) {
    text boot = {0};
    struct stat processes;
    uint64_t number = uv_hrtime();
    if (read_file("/proc/sys/kernel/random/boot_id", 256, &boot) == 0 &&
        stat("/proc/self/ns/pid", &processes) == 0) {
        number = hash_string(boot.chars).low + processes.st_ino;
    }
    (void)snprintf(machine, sizeof machine, "%016" PRIx64, number);
    free(boot.chars);
}

static const char *this_machine(void) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, name_machine);
    return machine;
}

int create_temporary_beside(const char *path, char **temporary) {
    struct stat existing;
    bool is_special = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    int problem = !is_special                 ? (make_parent_folders(path) ? 0 : errno)
                  : S_ISDIR(existing.st_mode) ? EISDIR
                                              : ENOTSUP;
    uint32_t unique = (uint32_t)uv_hrtime();
    (void)uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    const char *name = path_file_name(path);
    const char *extension = strrchr(name, '.');
    *temporary =
        string_format("%.*s" PREFIX "%s%08x%08x%s", (int)(name - path), path, this_machine(),
                      (unsigned)getpid(), unique, extension ? extension : "");
    int file = problem ? -1 : open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        problem = problem ? problem : errno;
        free(*temporary);
        *temporary = NULL;
        errno = problem;
    }
    return file;
}

static bool has_ended(const char *process_digits) {
    char digits[PROCESS_DIGITS + 1] = "";
    memcpy(digits, process_digits, PROCESS_DIGITS);
    pid_t process = (pid_t)strtol(digits, NULL, 16);
    return process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

void remove_if_abandoned(int folder, const char *name, time_t patience) {
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) {
        return;
    }
    const char *digits = name + strlen(PREFIX);
    size_t count = strspn(digits, "0123456789abcdef");
    struct stat status;
    if ((count != ALL_DIGITS && count != EARLY_DIGITS) || (digits[count] && digits[count] != '.') ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) {
        return;
    }
    bool is_local = count == ALL_DIGITS && strncmp(digits, this_machine(), MACHINE_DIGITS) == 0;
    if (is_local ? has_ended(digits + MACHINE_DIGITS) : status.st_mtime < time(NULL) - patience) {
        (void)unlinkat(folder, name, 0);
    }
}

void remove_abandoned_in(const char *folder, time_t patience) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    for (const struct dirent *item = NULL; (item = readdir(listing));) {
        remove_if_abandoned(dirfd(listing), item->d_name, patience);
    }
    (void)closedir(listing);
}
