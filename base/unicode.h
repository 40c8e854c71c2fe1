/* Converts text to and from UTF-8 with iconv, whose names the encodings have. */
#ifndef MANE_BASE_UNICODE_H
#define MANE_BASE_UNICODE_H

#include <stddef.h>

#define UTF_8 "UTF-8"
#define UTF_16LE "UTF-16LE"
#define UTF_16BE "UTF-16BE"
#define UTF_8_MARK "\xef\xbb\xbf" /* the byte order mark, which conversion keeps */

/* UTF-16 shows by its byte order mark or, as Mane's files start with an ASCII character, by a zero
 * in the first two bytes. */
const char *encoding_of(const char *bytes, size_t size);

/* Of UTF-8. Tools that add a mark without looking may leave several. */
char *skip_byte_order_mark(const char *text);

/* The number, from 1, of the line that `at` is on. Lines end in LF, CRLF or CR. */
size_t line_number(const char *text, const char *at);

/* The bytes that to_utf8() may write for `size` bytes in any of the encodings. */
static inline size_t utf8_capacity(size_t size) {
    return size + size / 2 + 2;
}

enum { DROP_INVALID = -1 }; /* for UTF-16 only */

/* Each invalid code unit becomes the character `substitute`, unless that is DROP_INVALID. Ends the
 * text with a zero, and returns its length. */
size_t to_utf8(char *out, const char *bytes, size_t size, const char *encoding, int substitute);

/* `text` must be valid, and `out` have twice its length. Returns the size. */
size_t from_utf8(char *out, const char *text, const char *encoding);

#endif
