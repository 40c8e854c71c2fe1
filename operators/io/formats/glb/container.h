/* A binary glTF file being put together: its JSON, and the arrays that its one buffer will hold. */
#ifndef MANE_FORMATS_GLB_CONTAINER_H
#define MANE_FORMATS_GLB_CONTAINER_H

#include "write/output.h"

#include <cJSON.h>

enum { GLB_U16 = 5123, GLB_U32 = 5125, GLB_F32 = 5126 };
enum { GLB_DATA = 0, GLB_VERTICES = 34962, GLB_INDICES = 34963 };

typedef struct glb {
    mane_call *call;
    cJSON *root;
    list pieces; /* they must last until glb_put() */
    uint64_t size;
} glb;

/* Delete `root` whatever happens afterwards. */
glb glb_begin(mane_call *call);

/* The array of that name, which is made on first use since glTF allows no empty ones. */
cJSON *glb_array(cJSON *object, const char *name);

/* Appends an object to such an array. `index` may be NULL. */
cJSON *glb_append(cJSON *object, const char *name, int *index);

void glb_add_name(const glb *file, cJSON *object, const char *name);

/* These return the index of what they add. */
int glb_add_view(glb *file, const void *bytes, size_t size, int use);
int glb_add_accessor(glb *file, const void *data, size_t count, int type, int components, int use);

/* Floats, with the range that positions and times must state. */
int glb_add_bounded(glb *file, const float *data, size_t count, int components, int use);

bool glb_put(glb *file, output *out);

#endif
