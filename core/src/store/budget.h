/* A cache folder remembers the size that it was given, for the runs that give none. */
#ifndef MANE_STORE_BUDGET_H
#define MANE_STORE_BUDGET_H

#include <stdint.h>

/* 0 when the folder remembers none. It is never below the default. */
uint64_t recorded_budget(const char *folder);

/* A folder that cannot be written stays as it is. */
void record_budget(const char *folder, uint64_t bytes);

#endif
