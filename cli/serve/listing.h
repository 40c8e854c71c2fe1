/* Answers `list`, for the page's file browser. [the loop's thread] */
#ifndef MANE_SERVE_LISTING_H
#define MANE_SERVE_LISTING_H

#include "serve/confinement.h"
#include "serve/packets.h"

/* The `listing`, or a failure. */
cJSON *list_folder(const confinement *rules, const cJSON *request);

#endif
