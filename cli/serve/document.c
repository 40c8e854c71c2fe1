#include "serve/document.h"

#include "serve/packets.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct encoding {
    const char *name, *mark;
} encoding;

static const encoding encodings[] = {{"UTF-8", "\xef\xbb\xbf"}, {"UTF-16LE", "\xff\xfe"},
                                     {"UTF-16BE", "\xfe\xff"},  {"UTF-16LE", ""},
                                     {"UTF-16BE", ""},          {"UTF-8", ""}};
enum { BARE_UTF_16LE = 3, BARE_UTF_16BE, BARE_UTF_8 };

static const encoding *encoding_of(file_bytes file) {
    for (const encoding *each = encodings; each->mark[0]; each++) {
        if (strncmp(file.bytes, each->mark, strlen(each->mark)) == 0) {
            return each;
        }
    }
    bool wide = file.size >= 2 && !(file.bytes[0] && file.bytes[1]);
    return &encodings[!wide ? BARE_UTF_8 : file.bytes[0] ? BARE_UTF_16LE : BARE_UTF_16BE];
}

/* The result starts with `mark`. It has no bytes when the input is not in that encoding. */
static file_bytes convert(const char *bytes, size_t size, const char *from, const char *to,
                          const char *mark) {
    size_t room = 2 * size;
    char *start = resized(NULL, strlen(mark) + room + 1, 1);
    char *end = stpcpy(start, mark);
    iconv_t converter = iconv_open(to, from);
    bool opened = (intptr_t)converter != -1;
    bool converted = opened && iconv(converter, (char **)&bytes, &size, &end, &room) != (size_t)-1;
    if (opened) {
        (void)iconv_close(converter);
    }
    if (!converted) {
        free(start);
        return (file_bytes){0};
    }
    *end = '\0';
    return (file_bytes){start, (size_t)(end - start)};
}

static void copy_edition(edition *to, const edition *from) {
    free(to->text);
    *to = *from;
    to->text = formatted("%s", from->text);
}

static void set_draft(document *self, const char *text) {
    char *draft = strcmp(text, self->disk.text) == 0 ? NULL : formatted("%s", text);
    free(self->draft);
    self->draft = draft;
    copy_edition(&self->base, &self->disk);
}

/* Takes `text`. */
static void set_disk_text(document *self, char *text) {
    free(self->disk.text);
    self->disk.text = text;
    (void)snprintf(self->disk.stamp, sizeof self->disk.stamp, "%lu", ++self->editions);
    if (!self->draft || strcmp(self->draft, text) == 0) {
        set_draft(self, text);
    }
}

/* Takes `file`. */
static const char *take_file(document *self, file_bytes file) {
    free(self->file.bytes);
    self->file = file;
    const encoding *found = encoding_of(file);
    size_t skipped = strlen(found->mark);
    file_bytes text = convert(file.bytes + skipped, file.size - skipped, found->name, "UTF-8", "");
    const char *why_not = NULL;
    if (!text.bytes || strlen(text.bytes) != text.size || mend_utf8(text.bytes)) {
        why_not = "this is not UTF-8 or UTF-16 text; save it as UTF-8";
    } else if (text.size > LARGEST_MESSAGE / 2) {
        why_not = "the graph is larger than the viewer's limit of 8 MB";
    }
    self->is_unusable = why_not != NULL;
    if (why_not) {
        free(text.bytes);
    } else {
        self->encoding = found;
        set_disk_text(self, text.bytes);
    }
    return why_not;
}

const char *document_open(document *self, const char *path) {
    *self = (document){.path = path, .encoding = &encodings[BARE_UTF_8]};
    file_bytes file = read_small_file(path);
    if (file.bytes) {
        return take_file(self, file);
    }
    if (errno != ENOENT) {
        return strerror(errno);
    }
    set_disk_text(self, formatted("{\n  \"mane\": 1,\n  \"nodes\": {}\n}\n"));
    return NULL;
}

void document_close(document *self) {
    free(self->file.bytes);
    free(self->disk.text);
    free(self->base.text);
    free(self->draft);
}

bool document_edit(document *self, const char *text) {
    bool differs = strcmp(text, document_text(self)) != 0;
    set_draft(self, text);
    return differs;
}

/* An editor may take the file away, or empty it, for a moment while it saves. */
bool document_reread(document *self, const char **why_not) {
    file_bytes file = read_small_file(self->path);
    *why_not = NULL;
    if (file.size == 0 || same_bytes(file, self->file)) {
        free(file.bytes);
        return false;
    }
    *why_not = take_file(self, file);
    return !*why_not;
}

bool document_save(document *self, const char *text) {
    file_bytes file =
        convert(text, strlen(text), "UTF-8", self->encoding->name, self->encoding->mark);
    if (!file.bytes || !replace_file(self->path, file)) {
        free(file.bytes);
        return false;
    }
    free(self->file.bytes);
    self->file = file;
    set_disk_text(self, formatted("%s", text));
    copy_edition(&self->base, &self->disk);
    return true;
}
