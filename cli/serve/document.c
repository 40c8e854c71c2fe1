#include "serve/document.h"

#include "alloc.h"
#include "files.h"
#include "serve/packets.h"
#include "unicode.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* To free; NULL when the file is no text. */
static char *decode(file_bytes file, encoding *found) {
    decoder in = start_decoder(file.bytes, file.size);
    *found =
        (encoding){.is_wide = in.encoding != UTF_8, .is_big_endian = in.encoding == UTF_16_BIG};
    char *text = alloc_resized(NULL, file.size + 1, 2);
    char *end = text;
    while (in.at < in.end) {
        uint32_t code = next_character(&in);
        if (code == BAD_CHARACTER || code == 0) {
            free(text);
            return NULL;
        }
        bool is_mark = code == BYTE_ORDER_MARK && end == text;
        found->has_mark |= is_mark;
        end = is_mark ? end : put_utf8(end, code);
    }
    *end = '\0';
    return text;
}

static char *put_unit(char *to, uint32_t unit, encoding form) {
    to[form.is_big_endian] = (char)unit;
    to[!form.is_big_endian] = (char)(unit >> 8);
    return to + 2;
}

static char *put_character(char *to, uint32_t code, encoding form) {
    if (!form.is_wide) {
        return put_utf8(to, code);
    }
    if (code > 0xffff) {
        to = put_unit(to, 0xd800 | (code - 0x10000) >> 10, form);
        code = 0xdc00 | (code & 0x3ff);
    }
    return put_unit(to, code, form);
}

/* The transport has seen to it that `text` is UTF-8. */
static file_bytes encode(const char *text, encoding form) {
    char *bytes = alloc_resized(NULL, strlen(text) + 2, 2);
    char *end = form.has_mark ? put_character(bytes, BYTE_ORDER_MARK, form) : bytes;
    const unsigned char *start = (const unsigned char *)text;
    for (decoder in = {start, start + strlen(text), UTF_8}; in.at < in.end;) {
        end = put_character(end, next_character(&in), form);
    }
    *end = '\0';
    return (file_bytes){bytes, (size_t)(end - bytes)};
}

static void copy_edition(edition *to, const edition *from) {
    free(to->text);
    *to = *from;
    to->text = alloc_string(from->text);
}

static void set_draft(document *self, const char *text) {
    char *draft = strcmp(text, self->disk.text) == 0 ? NULL : alloc_string(text);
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
    encoding found;
    char *text = decode(file, &found);
    const char *why_not = NULL;
    if (!text) {
        why_not = "this is not UTF-8 or UTF-16 text; save it as UTF-8";
    } else if (strlen(text) > LARGEST_MESSAGE / 2) {
        why_not = "the graph is larger than the viewer's limit of 8 MB";
    }
    self->is_unusable = why_not != NULL;
    if (why_not) {
        free(text);
    } else {
        self->form = found;
        set_disk_text(self, text);
    }
    return why_not;
}

const char *document_open(document *self, const char *path) {
    *self = (document){.path = path};
    file_bytes file = read_small_file(path);
    if (file.bytes) {
        return take_file(self, file);
    }
    if (errno != ENOENT) {
        return strerror(errno);
    }
    set_disk_text(self, string_format("{\n  \"mane\": 1,\n  \"nodes\": {}\n}\n"));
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
    self->absences = !file.bytes && self->file.bytes ? self->absences + 1 : 0;
    *why_not = self->absences == 2 ? "the file has gone; saving creates it again" : NULL;
    if (file.size == 0 || same_bytes(file, self->file)) {
        free(file.bytes);
        return false;
    }
    *why_not = take_file(self, file);
    return !*why_not;
}

/* A rename would not mind a file's being read-only, as version control may leave it. */
bool document_save(document *self, const char *text) {
    struct stat status;
    if (stat(self->path, &status) == 0 && !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) {
        errno = EACCES;
        return false;
    }
    file_bytes file = encode(text, self->form);
    if (!replace_file(self->path, file)) {
        free(file.bytes);
        return false;
    }
    free(self->file.bytes);
    self->file = file;
    set_disk_text(self, alloc_string(text));
    copy_edition(&self->base, &self->disk);
    return true;
}
