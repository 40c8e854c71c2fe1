#include "plugin/code_files.h"

#include "util/file.h"

void registry_add_code_file(registry *plugins, plugin *owner, const code_file *file) {
    hasher code = {0};
    hasher_add(&code, owner->code);
    hasher_add(&code, hash_bytes(file->bytes, file->size));
    owner->code = hasher_result(&code);
    list_push(&plugins->searched, arena_string(&plugins->memory, file->path));
    list_push(&plugins->code_file_statuses, file_status(file->path));
}

static _Thread_local bool needing;

bool is_needing_code_file(void) {
    return needing;
}

static void need(mane_call *call, const char *path) {
    needing = true;
    mane_need_file(call, path);
    needing = false;
}

const code_file_service code_files = {need};
