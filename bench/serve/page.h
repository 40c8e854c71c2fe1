/* Starts `mane serve` and acts as its browser client, over a real socket. */
#ifndef MANE_BENCH_PAGE_H
#define MANE_BENCH_PAGE_H

#include "bench.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct page {
    pid_t server;
    int socket;
    FILE *incoming;
    char *message; /* the latest */
    size_t capacity;
} page;

/* With two threads, and an empty graph. */
page page_open(void);
void page_close(page *self);

/* Formatted as by printf, with ' for ". */
MANE_PRINTF(2) void page_send(page *self, const char *format, ...);

/* Sends an `edit` with a graph in which ' stands for ". */
void page_edit(page *self, const char *graph);

/* Reads on to the next message of that type, and returns it. */
const char *page_await(page *self, const char *type);

/* Reads on to the end of the next `geometry`, and returns its size. */
size_t page_await_geometry(page *self);

#endif
