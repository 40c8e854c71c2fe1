/* USD takes Unicode's identifier characters. These are the common scripts' share of them. */
#include "usd/identifier.h"

#include <string.h>

typedef struct letters {
    uint32_t first, last;
    bool may_start;
} letters;

static const letters allowed[] = {
    {'0', '9', false},      {'A', 'Z', true},       {'_', '_', true},
    {'a', 'z', true},       {0xc0, 0xd6, true},     {0xd8, 0xf6, true},
    {0xf8, 0x2c1, true},                           /* Latin */
    {0x1e00, 0x1eff, true}, {0x300, 0x36f, false}, /* and its accents */
    {0x386, 0x386, true},   {0x388, 0x38a, true},   {0x38c, 0x38c, true},
    {0x38e, 0x3a1, true},   {0x3a3, 0x3f5, true},                          /* Greek */
    {0x400, 0x481, true},   {0x48a, 0x52f, true},                          /* Cyrillic */
    {0x531, 0x556, true},   {0x560, 0x588, true},                          /* Armenian */
    {0x5d0, 0x5ea, true},                                                  /* Hebrew */
    {0x620, 0x64a, true},   {0x64b, 0x669, false},  {0x671, 0x6d3, true},  /* Arabic */
    {0x900, 0x903, false},  {0x904, 0x939, true},   {0x93a, 0x963, false}, /* Devanagari */
    {0xe01, 0xe30, true},   {0xe31, 0xe3a, false},  {0xe40, 0xe46, true},
    {0xe47, 0xe4e, false},  /* Thai */
    {0x10d0, 0x10fa, true}, /* Georgian */
    {0x3005, 0x3007, true}, {0x3041, 0x3096, true}, {0x3099, 0x309a, false},
    {0x30a1, 0x30fa, true}, {0x30fc, 0x30ff, true},                           /* kana */
    {0x3400, 0x4dbf, true}, {0x4e00, 0x9fff, true}, {0x20000, 0x2a6df, true}, /* Han */
    {0x1100, 0x11ff, true}, {0xac00, 0xd7a3, true},                           /* Hangul */
};

/* Returns the character's size in bytes. Invalid UTF-8 gives the code 0. */
static size_t decode(const uint8_t *at, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = *at < 0xc0 ? 1 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    *code = size == 1 ? *at * (*at < 0x80) : *at & (0xffu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) {
            *code = 0;
            return i;
        }
        *code = *code << 6 | (at[i] & 0x3f);
    }
    *code = *code < least[size] ? 0 : *code;
    return size;
}

static const letters *find_letters(uint32_t code) {
    for (size_t i = 0; i < MANE_COUNT(allowed); i++) {
        if (code >= allowed[i].first && code <= allowed[i].last) {
            return &allowed[i];
        }
    }
    return NULL;
}

void make_identifier(mane_call *call, char *to, size_t size, const char *name) {
    size_t length = 0;
    for (const char *at = name; *at;) {
        uint32_t code;
        size_t bytes = decode((const uint8_t *)at, &code);
        const letters *found = find_letters(code);
        if (length + bytes + (length == 0) >= size) {
            break;
        }
        if (!found || (length == 0 && !found->may_start)) {
            to[length++] = '_';
        }
        if (found) {
            memcpy(to + length, at, bytes);
            length += bytes;
        }
        at += bytes;
    }
    if (length == 0) {
        to[length++] = '_';
    }
    to[length] = '\0';
    if (strcmp(to, name) != 0) {
        mane_report(call, MANE_WARNING, "the name `%s` is written as `%s`, to suit USD", name, to);
    }
}
