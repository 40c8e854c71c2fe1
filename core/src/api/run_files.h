/* Finds the files that a run reads and writes, evaluating nothing. */
#ifndef MANE_API_RUN_FILES_H
#define MANE_API_RUN_FILES_H

#include "api/run.h"

/* Fills in the run's `files`, with `host_paths` as further outputs. Fails if one is claimed twice.
 */
mane_status claim_run_files(run *self, const char *const *host_paths, size_t host_path_count,
                            mane_error *error);

#endif
