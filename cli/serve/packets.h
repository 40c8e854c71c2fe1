/* Making the messages of docs/protocol.md. [any thread] */
#ifndef MANE_SERVE_PACKETS_H
#define MANE_SERVE_PACKETS_H

#include "mane/mane.h"
#include "string_list.h"
#include "transport/transport.h"

#include <cJSON.h>

enum { PROTOCOL_VERSION = 1, LARGEST_MESSAGE = 16 << 20, MOST_PAGES = 16, MOST_OUTPUTS = 256 };

/* Its bytes are left for the caller to fill. */
packet *new_packet(size_t size, bool binary);
packet *text_packet(const char *text);

/* Deletes `message`. */
packet *json_packet(cJSON *message);

/* With the `id` of the request that it answers, unless that is NULL. */
cJSON *new_message(const char *type, const cJSON *request);
cJSON *new_failure(const cJSON *request, const char *reason);
cJSON *new_run_state(const char *state);
cJSON *new_notice(mane_level level, const char *text);

/* The strings of an array, or none of NULL. Free the list's `items`. */
string_list strings_of(const cJSON *array);

static inline const cJSON *member(const cJSON *message, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(message, key);
}

/* NULL unless it is a string. */
static inline const char *text_member(const cJSON *message, const char *key) {
    return cJSON_GetStringValue(member(message, key));
}

#endif
