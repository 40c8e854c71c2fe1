#include "unicode.h"

#include <stdbool.h>
#include <string.h>

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };

static bool is_surrogate(uint32_t code) {
    return (code & ~0x7ffu) == HIGH_SURROGATE;
}

static uint32_t next_utf8(decoder *in) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t code = *in->at++;
    if (code < 0x80) {
        return code;
    }
    int following = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    if (code < 0xc0 || code > 0xf4 || in->end - in->at < following) {
        return BAD_CHARACTER;
    }
    code &= 0x3fu >> following;
    for (int i = 0; i < following; i++) {
        if ((*in->at & 0xc0) != 0x80) {
            return BAD_CHARACTER;
        }
        code = code << 6 | (*in->at++ & 0x3fu);
    }
    return code < smallest[following] || code > 0x10ffff || is_surrogate(code) ? BAD_CHARACTER
                                                                               : code;
}

static uint32_t next_unit(decoder *in) {
    if (in->end - in->at < 2) {
        in->at = in->end;
        return BAD_CHARACTER;
    }
    bool big = in->encoding == UTF_16_BIG;
    in->at += 2;
    return (uint32_t)in->at[big ? -2 : -1] << 8 | in->at[big ? -1 : -2];
}

static uint32_t next_utf16(decoder *in) {
    uint32_t high = next_unit(in);
    if (!is_surrogate(high)) {
        return high;
    }
    uint32_t low = next_unit(in);
    if (high >= LOW_SURROGATE || !is_surrogate(low) || low < LOW_SURROGATE) {
        return BAD_CHARACTER;
    }
    return 0x10000 + ((high - HIGH_SURROGATE) << 10 | (low - LOW_SURROGATE));
}

uint32_t next_character(decoder *in) {
    return in->encoding == UTF_8 ? next_utf8(in) : next_utf16(in);
}

decoder start_decoder(const void *text, size_t size) {
    const unsigned char *bytes = text;
    decoder in = {bytes, bytes + size, UTF_8};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))) {
        in.encoding = UTF_16_LITTLE;
    } else if (size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]))) {
        in.encoding = UTF_16_BIG;
    }
    return in;
}

char *put_utf8(char *to, uint32_t code) {
    static const uint8_t marks[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(marks[more] | code >> (6 * more));
    while (more-- > 0) {
        *to++ = (char)(0x80 | (code >> (6 * more) & 0x3f));
    }
    return to;
}
