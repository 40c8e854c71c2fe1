#include "serve/packets.h"

#include <stdlib.h>
#include <string.h>

packet *new_packet(size_t size, bool binary) {
    packet *made = resized(NULL, sizeof *made + size, 1);
    made->size = size;
    made->binary = binary;
    return made;
}

packet *text_packet(const char *text) {
    packet *made = new_packet(strlen(text), false);
    memcpy(made->bytes, text, made->size);
    return made;
}

/* 0 when no character starts there. */
static size_t character_length(const unsigned char *at) {
    size_t length = at[0] < 0x80   ? 1
                    : at[0] < 0xc2 ? 0
                    : at[0] < 0xe0 ? 2
                    : at[0] < 0xf0 ? 3
                    : at[0] < 0xf5 ? 4
                                   : 0;
    /* The second byte tells of a longer form than needed, a surrogate, or a number out of range. */
    unsigned low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    unsigned high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf) {
        if (at[i] < low || at[i] > high) {
            return 0;
        }
    }
    return length;
}

bool mend_utf8(char *text) {
    bool mended = false;
    while (*text) {
        size_t length = character_length((unsigned char *)text);
        if (length == 0) {
            *text = '?';
            mended = true;
        }
        text += length;
    }
    return mended;
}

/* Errors quote files, and a browser hangs up on text that is not UTF-8. */
packet *json_packet(cJSON *message) {
    char *text = must_have(cJSON_PrintUnformatted(message));
    cJSON_Delete(message);
    mend_utf8(text);
    packet *made = text_packet(text);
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
