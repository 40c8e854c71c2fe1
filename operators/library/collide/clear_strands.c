#include "collide/clear_strands.h"

#include "collide/kernel.h"

bool clear_strands(mane_call *call, mane_value *hair, clearing job) {
    job.pass.curves.value = hair;
    job.pass.memory_size = sizeof(clearing_memory) + job.obstacles.count * sizeof(shelters);
    return job.obstacles.count == 0 ||
           add_strand_pass(call, hair, &job.pass, sizeof job, PICK_KERNEL(call, clear_tile));
}
