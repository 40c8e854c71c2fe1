/* Each runs an example graph, and prints where its time goes. */
#ifndef MANE_BENCH_SHOTS_H
#define MANE_BENCH_SHOTS_H

#include "bench.h"

void time_yeti(void);
void time_fox(void);

#endif
