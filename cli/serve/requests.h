/* The form of the messages that a page may send. */
#ifndef MANE_SERVE_REQUESTS_H
#define MANE_SERVE_REQUESTS_H

#include "serve/packets.h"

/* Parses a message into `request`, which is the caller's to delete. Returns what is wrong with it,
 * to free; or NULL, and then each member that is used has its type and range, and an optional one
 * that was null is absent. */
char *read_request(const char *bytes, size_t size, cJSON **request);

#endif
