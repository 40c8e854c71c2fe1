#include "store/budget.h"

#include "folders.h"
#include "util/file.h"
#include "util/temporary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUDGET_FILE "mane-budget"

uint64_t recorded_budget(const char *folder) {
    char *path = path_join(folder, BUDGET_FILE);
    text contents = {0};
    uint64_t bytes = read_file(path, 64, &contents) == 0 ? strtoull(contents.chars, NULL, 10) : 0;
    free(contents.chars);
    free(path);
    return bytes < MANE_DEFAULT_CACHE_FOLDER_BYTES ? 0 : bytes;
}

void record_budget(const char *folder, uint64_t bytes) {
    char *path = path_join(folder, BUDGET_FILE);
    char *number = string_format("%" PRIu64 "\n", bytes);
    char *temporary = NULL;
    int file = create_temporary_beside(path, &temporary);
    if (file >= 0) {
        share_as_folder_is(file, folder);
        bool written = write_fully(file, number, strlen(number)) == 0;
        if (close(file) != 0 || !written || rename(temporary, path) != 0) {
            (void)unlink(temporary);
        }
    }
    free(temporary);
    free(number);
    free(path);
}
