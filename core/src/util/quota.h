/* What this process's control groups allow it, in version 1 or 2. A scheduler puts a job in a group
 * of its own, and the limit may be on any group above that. */
#ifndef MANE_UTIL_QUOTA_H
#define MANE_UTIL_QUOTA_H

/* INFINITY where there is no limit. */
typedef struct quota {
    double processors, bytes;
} quota;

/* `process` is a folder with the files "cgroup" and "mountinfo". */
quota find_quota(const char *process);

#define THIS_PROCESS "/proc/self"

#endif
