#include "serve/packets.h"

#include "alloc.h"
#include "messages.h"
#include "string_list.h"
#include "unicode.h"

#include <stdlib.h>
#include <string.h>

packet *new_packet(size_t size, bool binary) {
    packet *made = alloc_resized(NULL, sizeof *made + size, 1);
    made->size = size;
    made->binary = binary;
    return made;
}

packet *text_packet(const char *text) {
    packet *made = new_packet(strlen(text), false);
    memcpy(made->bytes, text, made->size);
    return made;
}

/* Errors quote files, and a browser hangs up on text that is not UTF-8. */
packet *json_packet(cJSON *message) {
    char *text = must_have(cJSON_PrintUnformatted(message));
    cJSON_Delete(message);
    packet *made = new_packet(utf8_capacity(strlen(text)), false);
    made->size = to_utf8((char *)made->bytes, text, strlen(text), UTF_8, '?');
    cJSON_free(text);
    return made;
}

cJSON *new_message(const char *type, const cJSON *request) {
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "type", type);
    cJSON_AddItemToObject(message, "id", cJSON_Duplicate(member(request, "id"), false));
    return message;
}

cJSON *new_failure(const cJSON *request, const char *reason) {
    cJSON *message = new_message("failed", request);
    cJSON_AddStringToObject(message, "message", reason);
    return message;
}

cJSON *new_run_state(const char *state) {
    cJSON *message = new_message("run_state", NULL);
    cJSON_AddStringToObject(message, "state", state);
    return message;
}

cJSON *new_notice(mane_level level, const char *text) {
    cJSON *message = new_message("message", NULL);
    cJSON_AddStringToObject(message, "level", level_name(level));
    cJSON_AddStringToObject(message, "text", text);
    return message;
}

string_list strings_of(const cJSON *array) {
    string_list list = {0};
    for (const cJSON *each = array ? array->child : NULL; each; each = each->next) {
        append(&list, each->valuestring);
    }
    return list;
}
