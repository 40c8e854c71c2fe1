/* Reads FBX through the optional module, a library that only graphs with an FBX file load. */
#include "fbx/module.h"
#include "read/objects.h"
#include "read/read.h"
#include "read/text.h"
#include "read/timing.h"

#include <dlfcn.h>
#include <unistd.h>

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

static const char *path_beside(mane_call *call, const char *file, const char *name) {
    const char *slash = *name == '/' ? NULL : strrchr(file, '/');
    return scratch_format(call, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
}

/* The library is never closed, since it keeps the files that it has parsed. */
static const fbx_functions *load_module(const source *file) {
    Dl_info self;
    dladdr(&fbx_reader, &self);
    const char *path = path_beside(file->call, self.dli_fname, "../libmane_fbx.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const fbx_functions *functions = library ? dlsym(library, NAME_OF(FBX_FUNCTIONS)) : NULL;
    if (!functions) {
        fail_source(file, "reading FBX needs the FBX module; run `scripts/build --with-fbx` (%s)",
                    dlerror());
    } else if (file->declaring) {
        mane_need_file(file->call, path);
    }
    return functions;
}

/* ufbx reads text that stops between two lines as if that were all, and loses the skin or the keys.
 */
static bool closes_its_braces(const char *at) {
    size_t open = 0;
    for (; *(at += strcspn(at, "{}\";")); at += *at != '\0') {
        if (*at == '"' || *at == ';') {
            at += 1 + strcspn(at + 1, *at == '"' ? "\"" : "\r\n");
        } else if (*at == '{') {
            open++;
        } else if (open > 0) {
            open--;
        }
    }
    return open == 0;
}

static void *read_contents(void *user, size_t *size) {
    static const char magic[] = "Kaydara FBX Binary";
    source *file = user;
    char head[sizeof magic] = {0};
    size_t length = file->size < sizeof magic ? file->size : sizeof magic - 1;
    if (!read_into(file, 0, head, length, "its first bytes")) {
        return NULL;
    }
    if (strncmp(head, magic, length) == 0) {
        *size = file->size;
        return read_whole(file);
    }
    char *text = read_text(file);
    if (text && !closes_its_braces(text)) {
        fail_source(file, "the file is cut off inside a { } block; copy or export it again");
        return NULL;
    }
    for (char *at = text; at && (at = strchr(at, '\r'));) {
        *at = '\n'; /* for ufbx a CR alone does not end a comment */
    }
    *size = text ? strlen(text) : 0;
    return text;
}

static const char *with_slashes(mane_call *call, const char *name) {
    char *copy = (char *)scratch_format(call, "%s", name);
    for (char *at = copy; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    return copy;
}

/* Textures travel with a file, and its paths are those of the machine that wrote it. */
static const char *find_image(const source *file, const char *relative, const char *absolute) {
    mane_call *call = file->call;
    relative = with_slashes(call, *relative ? relative : absolute);
    const char *name = strrchr(relative, '/') ? strrchr(relative, '/') + 1 : relative;
    int stem = (int)(strlen(file->path) - strlen(".fbx"));
    const char *places[] = {path_beside(call, file->path, relative),
                            path_beside(call, file->path, name),
                            scratch_format(call, "%.*s.fbm/%s", stem, file->path, name),
                            *absolute == '/' ? absolute : ""};
    for (size_t i = 0; *name && i < MANE_COUNT(places); i++) {
        if (access(places[i], F_OK) == 0) {
            return places[i];
        }
    }
    if (file->declaring && *name) {
        mane_need_file(call, places[1]);
    } else if (!file->declaring) {
        mane_report(call, MANE_WARNING, "%s names the texture %s, which is missing", file->path,
                    relative);
    }
    return NULL;
}

static bool read_image(void *user, const char *relative, const char *absolute, raw_face_set *set) {
    const source *file = user;
    const char *path = find_image(file, relative, absolute);
    if (path && file->declaring) {
        mane_need_file(file->call, path);
    } else if (path && set) {
        source image = source_at(file->call, path);
        set->image = read_whole(&image);
        set->image_size = image.size;
        close_source(&image);
    }
    return !mane_stopped(file->call);
}

static bool offer_node(void *file, const char *path, visibility seen) {
    return offer_object(file, path, seen);
}

static bool wants_node(void *file, const char *path, visibility seen) {
    return wants_offered(file, path, seen);
}

static bool add_node(void *file, const raw_object *object) {
    return add_raw_object(file, object);
}

static const fbx_functions *prepare(source *file, fbx_request *request) {
    const fbx_functions *module = load_module(file);
    if (!module || !open_source(file)) {
        return NULL;
    }
    bool bind_pose = strcmp(file->animation, "none") == 0;
    const char *rest = bind_pose ? "" : file->animation;
    list takes = {0};
    for (const char *name; (name = next_listed(file->call, &rest, ","));) {
        if (!list_append(file->call, &takes, &name, 1, sizeof name)) {
            return NULL;
        }
    }
    *request = (fbx_request){.call = file->call,
                             .path = file->path,
                             .descriptor = file->descriptor,
                             .takes = takes.items,
                             .take_count = takes.count,
                             .whole_list = file->animation,
                             .bind_pose = bind_pose,
                             .wants_face_sets = file->wants_face_sets,
                             .wants_materials = file->wants_materials,
                             .wants_joints = file->wants_joints,
                             .wants_skeleton = file->wants_skeleton,
                             .wants_looks = file->wants_looks,
                             .user = file,
                             .contents = read_contents,
                             .image = read_image,
                             .offer = offer_node,
                             .wants = wants_node,
                             .add = add_node};
    return module;
}

static bool survey_fbx(source *file, bool *animated) {
    fbx_request request;
    const fbx_functions *module = prepare(file, &request);
    request.wants_looks = file->wants_looks && file->declaring;
    if (!module || !module->survey(&request)) {
        return false;
    }
    *animated = request.last_key > request.first_key;
    cover_seconds(file, request.first_key, request.last_key);
    file->keys.rate = request.frames_per_second;
    file->keys.is_clip = true;
    return true;
}

static bool read_fbx(source *file, const mane_value *parsed, double frame) {
    (void)parsed;
    fbx_request request;
    const fbx_functions *module = prepare(file, &request);
    request.seconds = frame / file->call->scene->fps;
    if (!module || !module->read(&request)) {
        return false;
    }
    file->cm_per_unit = 100 * request.meters_per_unit;
    file->up = request.z_up ? MANE_AXIS_Z : MANE_AXIS_Y;
    return true;
}

const reader fbx_reader = {
    .extensions = ".fbx", .has_meshes = true, .survey = survey_fbx, .read = read_fbx};
