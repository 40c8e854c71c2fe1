#include "unicode.h"

#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *encoding_of(const char *bytes, size_t size) {
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))) {
        return UTF_16LE;
    }
    if (size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]))) {
        return UTF_16BE;
    }
    return UTF_8;
}

char *skip_byte_order_mark(const char *text) {
    while (strncmp(text, UTF_8_MARK, strlen(UTF_8_MARK)) == 0) {
        text += strlen(UTF_8_MARK);
    }
    return (char *)text;
}

size_t line_number(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++) {
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    }
    return line;
}

static size_t convert(char *out, size_t room, const char *to, const char *bytes, size_t size,
                      const char *from, int substitute) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) { /* no memory, or an incomplete C library */
        (void)fprintf(stderr, "mane: error: iconv cannot convert %s to %s: %m\n", from, to);
        _Exit(1);
    }
    size_t unit = strcmp(from, UTF_8) == 0 ? 1 : 2;
    char *in = (char *)bytes;
    char *end = out;
    while (size > 0 && iconv(converter, &in, &size, &end, &room) == (size_t)-1) {
        size_t skipped = size < unit ? size : unit;
        in += skipped;
        size -= skipped;
        if (substitute != DROP_INVALID) {
            *end++ = (char)substitute;
            room--;
        }
    }
    (void)iconv_close(converter);
    return (size_t)(end - out);
}

/* glibc accepts UTF-8 for numbers beyond U+10FFFF, and a browser hangs up on it. */
static void replace_beyond_unicode(char *text, size_t length, char substitute) {
    for (unsigned char *at = (unsigned char *)text; at < (unsigned char *)text + length; at++) {
        if (*at >= 0xf4 && (*at > 0xf4 || at[1] >= 0x90)) {
            for (*at = (unsigned char)substitute; (at[1] & 0xc0) == 0x80;) {
                *++at = (unsigned char)substitute;
            }
        }
    }
}

size_t to_utf8(char *out, const char *bytes, size_t size, const char *encoding, int substitute) {
    size_t length = convert(out, utf8_capacity(size), UTF_8, bytes, size, encoding, substitute);
    out[length] = '\0';
    if (strcmp(encoding, UTF_8) == 0) {
        replace_beyond_unicode(out, length, (char)substitute);
    }
    return length;
}

size_t from_utf8(char *out, const char *text, const char *encoding) {
    size_t length = strlen(text);
    return convert(out, 2 * length, encoding, text, length, UTF_8, DROP_INVALID);
}
