#include "graph/encoding.h"

#include "unicode.h"

bool decode_text(const char *bytes, size_t size, text *to, problems *found) {
    decoder in = start_decoder(bytes, size);
    int line = 1;
    uint32_t previous = 0;
    text_add(to, "");
    while (in.at < in.end) {
        uint32_t code = next_character(&in);
        if (code == BAD_CHARACTER || code == 0) {
            return problem_at(found, line, "this is not UTF-8 or UTF-16 text; save it as UTF-8");
        }
        bool skipped =
            (code == BYTE_ORDER_MARK && !to->length) || (code == '\n' && previous == '\r');
        if (!skipped) {
            line += code == '\r' || code == '\n';
            char utf8[4];
            text_add_bytes(to, utf8, (size_t)(put_utf8(utf8, code == '\r' ? '\n' : code) - utf8));
        }
        previous = code;
    }
    return true;
}
