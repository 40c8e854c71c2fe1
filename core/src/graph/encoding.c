#include "graph/encoding.h"

#include <string.h>

#define BAD_CHARACTER UINT32_MAX

enum { BYTE_ORDER_MARK = 0xfeff, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };

typedef struct decoder {
    const unsigned char *at, *end;
    enum { UTF_8, UTF_16_LITTLE, UTF_16_BIG } encoding;
} decoder;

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

static void add_utf8(text *to, uint32_t code) {
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4] = {(char)(lead[following] | code >> 6 * following)};
    for (int i = 1; i <= following; i++) {
        bytes[i] = (char)(0x80 | (code >> 6 * (following - i) & 0x3f));
    }
    text_add_bytes(to, bytes, (size_t)following + 1);
}

/* A graph starts with an ASCII character, so UTF-16 without a mark shows by its zero byte. */
static decoder start_decoder(const unsigned char *bytes, size_t size) {
    decoder in = {bytes, bytes + size, UTF_8};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))) {
        in.encoding = UTF_16_LITTLE;
    } else if (size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]))) {
        in.encoding = UTF_16_BIG;
    }
    return in;
}

bool decode_text(const char *bytes, size_t size, text *to, problems *found) {
    decoder in = start_decoder((const unsigned char *)bytes, size);
    int line = 1;
    uint32_t previous = 0;
    text_add(to, "");
    while (in.at < in.end) {
        uint32_t code = in.encoding == UTF_8 ? next_utf8(&in) : next_utf16(&in);
        if (code == BAD_CHARACTER || code == 0) {
            return problem_at(found, line, "this is not UTF-8 or UTF-16 text; save it as UTF-8");
        }
        bool skipped =
            (code == BYTE_ORDER_MARK && !to->length) || (code == '\n' && previous == '\r');
        if (!skipped) {
            line += code == '\r' || code == '\n';
            add_utf8(to, code == '\r' ? '\n' : code);
        }
        previous = code;
    }
    return true;
}
