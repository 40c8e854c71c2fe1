/* What the optional FBX module, operators/io/fbx, offers the reader. */
#ifndef MANE_FORMATS_FBX_MODULE_H
#define MANE_FORMATS_FBX_MODULE_H

#include "mane/plugin.h"
#include "read/raw_object.h"

/* The name of the module's fbx_functions. Its number changes with this file and raw_object.h. */
#define FBX_FUNCTIONS mane_fbx_2

typedef struct fbx_request {
    mane_call *call;
    const char *path;
    int descriptor;
    const char *const *takes; /* names or numbers, to play together; without any, the usual one */
    size_t take_count;
    const char *whole_list; /* of them, as typed: a name may itself hold a comma */
    bool bind_pose;
    bool wants_face_sets, wants_materials, wants_joints, wants_looks; /* see read/source.h */
    bool wants_skeleton;
    double seconds;

    void *user;
    /* The file in scratch memory. Asked for only when the module does not have it parsed. */
    void *(*contents)(void *user, size_t *size);
    /* Finds the file of a texture, and unless this is a survey, reads it into the set. */
    bool (*image)(void *user, const char *relative, const char *absolute, raw_face_set *set);
    bool (*offer)(void *user, const char *path, visibility seen); /* see read/choice.h */
    bool (*wants)(void *user, const char *path, visibility seen);
    bool (*add)(void *user, const raw_object *object);

    /* Results. */
    double first_key, last_key; /* in seconds; equal when nothing moves */
    double frames_per_second;
    double meters_per_unit;
    bool z_up;
} fbx_request;

/* [any thread] */
typedef struct fbx_functions {
    bool (*survey)(fbx_request *request);
    bool (*read)(fbx_request *request);
} fbx_functions;

#endif
