/* Reads the collision meshes of AMD's TressFX 4: three tables as text, of bones, of skinned
 * vertices and of triangles. Each has its count before it, and each row starts with its number. */
#include "read/objects.h"
#include "read/read.h"
#include "read/text.h"
#include "unicode.h"
#include "values/named_sets.h"

#include <strings.h>

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

enum { INFLUENCES = 4, MOST_BONES = 2000 };

typedef struct scanner {
    source *file;
    const char *text, *at;
} scanner;

static bool fail_line(const scanner *in, const char *expected) {
    if (!*in->at) {
        return fail_source(in->file,
                           "the file ends where %s should be; it is cut off, so copy or export it "
                           "again",
                           expected);
    }
    return fail_source(in->file, "line %zu: expected %s", line_number(in->text, in->at), expected);
}

static void skip_empty_lines(scanner *in) {
    while (*(in->at += strspn(in->at, BLANKS LINE_ENDS)) == '#') {
        in->at += strcspn(in->at, LINE_ENDS);
    }
}

static bool end_line(scanner *in) {
    in->at += strspn(in->at, BLANKS);
    if (!strchr(LINE_ENDS "#", *in->at)) {
        return fail_line(in, "the end of the line");
    }
    skip_empty_lines(in);
    return true;
}

static bool scan_number(scanner *in, decimal *number) {
    in->at += strspn(in->at, BLANKS);
    const char *end = scan_decimal(in->at, number);
    if (!end || !strchr(BLANKS LINE_ENDS "#", *end)) {
        return false;
    }
    in->at = end;
    return true;
}

static bool scan_floats(scanner *in, float *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        decimal number;
        if (!scan_number(in, &number)) {
            return fail_line(in, "a number");
        }
        to[i] = decimal_to_float(&number);
    }
    return true;
}

/* A whole number in [least, end). */
static bool scan_index(scanner *in, int64_t least, int64_t end, const char *what, int32_t *to) {
    decimal number;
    int64_t index = 0;
    if (!scan_number(in, &number) || !decimal_to_integer(&number, &index) || index < least ||
        index >= end) {
        const char *range = end == least + 1 ? scratch_format(in->file->call, "%d", (int)least)
                                             : scratch_format(in->file->call, "below %d", (int)end);
        return fail_line(in, scratch_format(in->file->call, "%s %s", what, range));
    }
    *to = (int32_t)index;
    return true;
}

static bool start_row(scanner *in, const char *what, int32_t row) {
    return scan_index(in, row, row + 1, what, &row);
}

static bool start_table(scanner *in, const char *keyword, int32_t *count) {
    if (strncasecmp(in->at, keyword, strlen(keyword)) != 0) {
        return fail_line(in, scratch_format(in->file->call, "`%s`", keyword));
    }
    in->at += strlen(keyword);
    return scan_index(in, 0, MANE_MAX_ELEMENTS / 3, "a count", count) && end_line(in) &&
           check_extent(in->file, 0, (uint64_t)*count, 2, keyword);
}

/* The attribute's name for each bone. */
static const char **read_bones(scanner *in, int32_t *count) {
    mane_call *call = in->file->call;
    const char **names = start_table(in, "numOfBones", count)
                             ? mane_scratch(call, (size_t)*count, sizeof *names)
                             : NULL;
    for (int32_t i = 0; names && i < *count; i++) {
        if (!start_row(in, "bone", i)) {
            return NULL;
        }
        in->at += strspn(in->at, BLANKS);
        size_t length = strcspn(in->at, LINE_ENDS);
        while (length > 0 && strchr(BLANKS, in->at[length - 1])) {
            length--;
        }
        names[i] = scratch_format(call, JOINT_PREFIX "%.*s", (int)length, in->at);
        in->at += length;
        skip_empty_lines(in);
    }
    return names;
}

/* Bones of one name share a column. */
static float **add_columns(source *file, mane_value *mesh, const char **names, size_t count) {
    mane_call *call = file->call;
    if (count > MOST_BONES) {
        fail_source(file, "`joints` can keep %d bones, and this has %zu", MOST_BONES, count);
        return NULL;
    }
    size_t points = array_count(call, mesh, MANE_POINT, "P");
    float **columns = mane_scratch(call, count, sizeof *columns);
    for (size_t i = 0; columns && i < count; i++) {
        columns[i] = (float *)array_data(call, mesh, MANE_POINT, names[i]);
        if (!columns[i] && !(columns[i] = add_floats(call, mesh, MANE_POINT, names[i], points))) {
            return NULL;
        }
        memset(columns[i], 0, points * sizeof(float));
    }
    return columns;
}

/* `columns` may be NULL. Unused slots name bone 0, also in a file that has no bones. */
static bool read_influences(scanner *in, int32_t bone_count, float **columns, size_t point) {
    int32_t bones[INFLUENCES] = {0};
    float weights[INFLUENCES] = {0};
    for (int i = 0; i < INFLUENCES; i++) {
        if (!scan_index(in, 0, bone_count ? bone_count : 1, "a bone", &bones[i])) {
            return false;
        }
    }
    if (!scan_floats(in, weights, INFLUENCES)) {
        return false;
    }
    float total = 0;
    for (int i = 0; i < INFLUENCES; i++) {
        total += weights[i] > 0 ? weights[i] : 0;
    }
    for (int i = 0; columns && bone_count > 0 && i < INFLUENCES; i++) {
        columns[bones[i]][point] += weights[i] > 0 ? weights[i] / total : 0;
    }
    return true;
}

static bool read_vertices(scanner *in, mane_value *mesh) {
    int32_t bone_count = 0;
    int32_t count = 0;
    const char **names = read_bones(in, &bone_count);
    vec3 *points = names && start_table(in, "numOfVertices", &count)
                       ? add_vec3s(in->file->call, mesh, MANE_POINT, "P", (size_t)count)
                       : NULL;
    float **columns = NULL;
    if (!points || (in->file->wants_joints &&
                    !(columns = add_columns(in->file, mesh, names, (size_t)bone_count)))) {
        return false;
    }
    for (int32_t i = 0; i < count; i++) {
        float numbers[6] = {0}; /* the position, and a normal */
        if (!start_row(in, "vertex", i) || !scan_floats(in, numbers, MANE_COUNT(numbers)) ||
            !read_influences(in, bone_count, columns, (size_t)i) || !end_line(in)) {
            return false;
        }
        points[i] = (vec3){numbers[0], numbers[1], numbers[2]};
    }
    return true;
}

static bool read_triangles(scanner *in, mane_value *mesh) {
    mane_call *call = in->file->call;
    int64_t points = (int64_t)array_count(call, mesh, MANE_POINT, "P");
    int32_t count = 0;
    int32_t *vertices = start_table(in, "numOfTriangles", &count)
                            ? add_ints(call, mesh, MANE_WHOLE, "vertices", 3 * (size_t)count)
                            : NULL;
    for (int32_t i = 0; vertices && i < 3 * count; i++) {
        if ((i % 3 == 0 && !start_row(in, "triangle", i / 3)) ||
            !scan_index(in, 0, points, "a vertex", &vertices[i]) || (i % 3 == 2 && !end_line(in))) {
            return false;
        }
    }
    return vertices && add_even_offsets(call, mesh, (size_t)count, 3);
}

static bool read_tfxmesh(source *file, const mane_value *parsed, double frame) {
    (void)parsed, (void)frame;
    const char *text = read_text(file);
    if (!text || *file->object) {
        return text && fail_no_object(file);
    }
    scanner in = {file, text, text};
    skip_empty_lines(&in);
    mane_value *mesh = create_wanted(file);
    return read_vertices(&in, mesh) && read_triangles(&in, mesh) &&
           (!*in.at || fail_line(&in, "the end of the file, after the last triangle")) &&
           add_object(file, mesh, NULL);
}

const reader tfxmesh_reader = {.extensions = ".tfxmesh", .has_meshes = true, .read = read_tfxmesh};
