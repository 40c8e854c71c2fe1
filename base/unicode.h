/* Decodes UTF-8 and UTF-16, and encodes UTF-8. */
#ifndef MANE_BASE_UNICODE_H
#define MANE_BASE_UNICODE_H

#include <stddef.h>
#include <stdint.h>

#define BAD_CHARACTER UINT32_MAX
#define BYTE_ORDER_MARK 0xfeffu

typedef struct decoder {
    const unsigned char *at, *end;
    enum { UTF_8, UTF_16_LITTLE, UTF_16_BIG } encoding;
} decoder;

/* Our texts start with an ASCII character, so UTF-16 without a mark shows by its zero byte. */
decoder start_decoder(const void *text, size_t size);

/* Call it before the end only. It always moves on, also past what is no character. */
uint32_t next_character(decoder *in);

/* Writes up to four bytes and returns their end. */
char *put_utf8(char *to, uint32_t code);

#endif
