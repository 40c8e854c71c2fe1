#include "serve/document.h"

#include "alloc.h"
#include "files.h"
#include "serve/packets.h"
#include "unicode.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* To free; NULL when the file is not valid text. */
static char *decode(file_bytes file, encoding *found) {
    found->name = encoding_of(file.bytes, file.size);
    char *marked = alloc_resized(NULL, utf8_capacity(file.size), 1);
    size_t length = to_utf8(marked, file.bytes, file.size, found->name, '\0');
    const char *start = skip_byte_order_mark(marked);
    found->has_mark = start != marked;
    char *text = strlen(marked) == length ? alloc_string(start) : NULL;
    free(marked);
    return text;
}

char *read_graph_text(const char *path) {
    file_bytes file = read_small_file(path);
    encoding found;
    char *text = file.bytes ? decode(file, &found) : NULL;
    free(file.bytes);
    return text;
}

/* The transport has checked that `text` is UTF-8. */
static file_bytes encode(const char *text, encoding form) {
    char *marked = string_format("%s%s", form.has_mark ? UTF_8_MARK : "", text);
    file_bytes file = {.bytes = alloc_zeroed(strlen(marked) + 1, 2)};
    file.size = from_utf8(file.bytes, marked, form.name);
    free(marked);
    return file;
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
    self->is_restored = self->is_restored && draft;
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
    *self = (document){.path = path, .form.name = UTF_8};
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
    cJSON_Delete(self->conflicts);
}

bool document_has_edits(const document *self) {
    return self->draft && strcmp(self->draft, self->base.text) != 0;
}

/* Returns whether they changed. */
static bool set_conflicts(document *self, const cJSON *conflicts) {
    cJSON *copy = cJSON_GetArraySize(conflicts) ? cJSON_Duplicate(conflicts, true) : NULL;
    bool differ = (copy || self->conflicts) && !cJSON_Compare(copy, self->conflicts, true);
    cJSON_Delete(self->conflicts);
    self->conflicts = copy;
    return differ;
}

bool document_edit(document *self, const cJSON *edit) {
    const char *text = text_member(edit, "text");
    const char *base = text_member(edit, "base");
    bool differs = strcmp(text, document_text(self)) != 0;
    set_draft(self, text);
    if (self->draft && base && strcmp(base, self->disk.text) != 0) {
        free(self->base.text);
        self->base = (edition){.text = alloc_string(base)};
    }
    return set_conflicts(self, member(edit, "conflicts")) || differs;
}

void document_describe_draft(const document *self, cJSON *object) {
    cJSON_AddStringToObject(object, "text", document_text(self));
    cJSON_AddStringToObject(object, "base", self->base.text);
    cJSON_AddItemToObject(object, "conflicts", cJSON_Duplicate(self->conflicts, true));
}

char *document_copy_path(const document *self) {
    return string_format("%s.unsaved", self->path);
}

/* An editor may briefly remove or empty the file while it saves. */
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

/* Version control may leave a file read-only. A rename ignores that, so it is checked here. */
bool document_save(document *self, const char *text) {
    if (is_read_only(self->path)) {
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
    set_conflicts(self, NULL);
    return true;
}
