/* Control groups, laid out in a folder as the kernel shows them. */
#include "folders.h"
#include "harness.h"
#include "util/quota.h"

#include <math.h>

static void put(const char *name, const char *contents) {
    ck_assert(make_parent_folders(name));
    write_text(name, contents);
}

START_TEST(the_tightest_limit_above_the_own_group_counts) {
    put("self/cgroup", "0::/slurm/job_7/step_0\n");
    put("self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                          "31 20 0:26 / the\\040groups rw shared:9 - cgroup2 cgroup2 rw\n");
    put("the groups/slurm/cpu.max", "800000 100000\n");
    put("the groups/slurm/job_7/cpu.max", "250000 100000\n");
    put("the groups/slurm/job_7/memory.max", "4096\n");
    put("the groups/slurm/job_7/step_0/cpu.max", "max 100000\n");
    put("the groups/slurm/job_7/step_0/memory.max", "max\n");
    put("the groups/slurm/job_8/memory.max", "1\n");
    quota found = find_quota("self");
    ck_assert(found.processors == 2.5 && found.bytes == 4096);
}

START_TEST(version_1_has_a_hierarchy_for_each_controller) {
    put("one/cgroup", "4:memory:/box/job\n3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/\n");
    put("one/mountinfo", "32 20 0:27 /box memory rw - cgroup cgroup rw,memory\n"
                         "33 20 0:28 / cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                         "34 20 0:29 / cpuset rw - cgroup cgroup rw,cpuset\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/job/memory.limit_in_bytes", "8192\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("cpu/job/cpu.cfs_quota_us", "150000\n");
    put("cpu/job/cpu.cfs_period_us", "50000\n");
    put("cpu/other/cpu.cfs_quota_us", "1000\n");
    put("cpu/other/cpu.cfs_period_us", "50000\n");
    quota found = find_quota("one");
    ck_assert(found.processors == 3 && found.bytes == 8192);
}

START_TEST(without_groups_there_is_no_limit) {
    quota found = find_quota("nowhere");
    ck_assert(isinf(found.processors) && isinf(found.bytes));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_tightest_limit_above_the_own_group_counts);
    tcase_add_test(tests, version_1_has_a_hierarchy_for_each_controller);
    tcase_add_test(tests, without_groups_there_is_no_limit);
}
