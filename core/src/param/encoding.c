#include "param/encoding.h"

#include "unicode.h"

bool decode_text(const char *bytes, size_t size, text *to, problems *found) {
    decoder in = start_decoder(bytes, size);
    int line = 1;
    uint32_t previous = 0;
    *to = (text){.chars = alloc_zeroed(size + 1, 2), .capacity = 2 * (size + 1)};
    while (in.at < in.end) {
        uint32_t code = next_character(&in);
        if (code == BAD_CHARACTER || code == 0) {
            return problem_at(found, line, "this is not UTF-8 or UTF-16 text; save it as UTF-8");
        }
        bool skipped =
            (code == BYTE_ORDER_MARK && !to->length) || (code == '\n' && previous == '\r');
        if (!skipped) {
            line += code == '\r' || code == '\n';
            char *end = put_utf8(to->chars + to->length, code == '\r' ? '\n' : code);
            to->length = (size_t)(end - to->chars);
        }
        previous = code;
    }
    return true;
}
