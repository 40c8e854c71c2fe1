/* bench_shot [yeti | fox]: whole shots, by default both. */
#include "shots.h"

#include <stdio.h>

int main(int argc, char **argv) {
    printf("Mane %s\n", mane_version());
    if (argc == 1 || bench_has_argument(argc, argv, "yeti")) {
        time_yeti();
    }
    if (argc == 1 || bench_has_argument(argc, argv, "fox")) {
        time_fox();
    }
    return 0;
}
