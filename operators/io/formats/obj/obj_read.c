/* Reads Wavefront OBJ: faces as a mesh, and polylines as strands. */
#include "obj/chains.h"
#include "obj/mtl.h"
#include "obj/sets.h"
#include "read/objects.h"
#include "read/read.h"
#include "read/text.h"
#include "unicode.h"
#include "values/topology.h"

typedef struct obj_parser {
    source *file;
    const char *text, *at;
    const char *line; /* where the statement starts */

    list points, colors, uvs; /* vec3, vec3, vec2 */
    list colored;             /* the points that have the colours */
    obj_elements elements;
    list namings; /* obj_naming */
    bool any_uv;
    bool other_kind; /* it has lines though faces are wanted, or the reverse */
    bool free_form;
    bool passed_over; /* a statement that is not read */

    bool object_wanted, group_wanted;
    /* The largest indices, which may point ahead and so are checked at the end. */
    int64_t most_point, most_uv;
    const char *most_point_line, *most_uv_line;
} obj_parser;

static bool fail_line(const obj_parser *obj, const char *cause) {
    return fail_source(obj->file, "line %zu: %s", line_number(obj->text, obj->line), cause);
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool ends_line(char c) {
    return c == '\0' || c == '\n' || c == '\r';
}

/* The start of the next line when `at` is a backslash that continues on it; else NULL. */
static const char *continuation(const char *at) {
    if (*at != '\\') {
        return NULL;
    }
    at += 1 + strspn(at + 1, " \t");
    return ends_line(*at) ? at + (at[0] == '\r' && at[1] == '\n') + (*at != '\0') : NULL;
}

static bool ends_word(const char *at) {
    return is_blank(*at) || ends_line(*at) || *at == '#' || continuation(at);
}

/* Skips to the statement's next word. False when it has no more. */
static bool next_word(obj_parser *obj) {
    for (;;) {
        while (is_blank(*obj->at)) {
            obj->at++;
        }
        const char *next_line = continuation(obj->at);
        if (!next_line) {
            return !ends_line(*obj->at) && *obj->at != '#';
        }
        obj->at = next_line;
    }
}

static size_t word_length(const char *at) {
    size_t length = 0;
    while (!ends_word(at + length)) {
        length++;
    }
    return length;
}

static bool fail_word(const obj_parser *obj, const char *word, const char *cause) {
    size_t length = word_length(word);
    return fail_line(obj, scratch_format(obj->file->call, "`%.*s` %s",
                                         (int)(length < 40 ? length : 40), word, cause));
}

/* Keeps the first `most` numbers of the statement, and counts them all. */
static bool parse_floats(obj_parser *obj, float *numbers, size_t most, size_t *count) {
    for (*count = 0; next_word(obj); ++*count) {
        decimal number;
        const char *end = scan_decimal(obj->at, &number);
        if (!end || !ends_word(end)) {
            return fail_word(obj, obj->at,
                             end && *end == ',' ? "holds a comma; export with a decimal point, and "
                                                  "spaces between numbers"
                                                : "is not a number");
        }
        if (*count < most) {
            numbers[*count] = decimal_to_float(&number);
        }
        obj->at = end;
    }
    return true;
}

static bool parse_point(obj_parser *obj) {
    mane_call *call = obj->file->call;
    float numbers[6];
    size_t count;
    if (!parse_floats(obj, numbers, 6, &count)) {
        return false;
    }
    if (count < 3) {
        return fail_line(obj, "a vertex needs three coordinates");
    }
    return (count < 6 || (list_push_int(call, &obj->colored, (int32_t)obj->points.count) &&
                          list_append(call, &obj->colors, numbers + 3, 1, sizeof(vec3)))) &&
           list_append(call, &obj->points, numbers, 1, sizeof(vec3));
}

static bool parse_uv(obj_parser *obj) {
    float numbers[2] = {0, 0};
    size_t count;
    return parse_floats(obj, numbers, 2, &count) &&
           (count > 0 || fail_line(obj, "a texture vertex needs a coordinate")) &&
           list_append(obj->file->call, &obj->uvs, numbers, 1, sizeof(vec2));
}

/* Reads an index that counts from 1, or back from the `defined` so far, as one from 0. */
static bool parse_index(obj_parser *obj, const char *word, size_t defined, int64_t *index) {
    decimal number;
    const char *end = scan_decimal(obj->at, &number);
    if (!end || !decimal_to_integer(&number, index) || *index > INT32_MAX) {
        return fail_word(obj, word, "is not an index");
    }
    if (*index == 0 || *index < -(int64_t)defined) {
        return fail_word(obj, word,
                         *index ? "counts back past the first vertex"
                                : "holds the index 0, but OBJ counts from 1");
    }
    *index += *index < 0 ? (int64_t)defined : -1;
    obj->at = end;
    return true;
}

/* v, v/vt, v//vn or v/vt/vn. Normals are derived from the surface, so theirs is passed over. */
static bool parse_corner(obj_parser *obj) {
    const char *word = obj->at;
    int64_t point = 0;
    int64_t uv = -1;
    if (!parse_index(obj, word, obj->points.count, &point)) {
        return false;
    }
    if (*obj->at == '/' && *++obj->at != '/' && !ends_word(obj->at) &&
        !parse_index(obj, word, obj->uvs.count, &uv)) {
        return false;
    }
    if (*obj->at == '/') {
        obj->at += 1 + strspn(obj->at + 1, "+-0123456789");
    }
    if (point > obj->most_point) {
        obj->most_point = point;
        obj->most_point_line = obj->line;
    }
    if (uv > obj->most_uv) {
        obj->most_uv = uv;
        obj->most_uv_line = obj->line;
    }
    return (ends_word(obj->at) || fail_word(obj, word, "is not an index")) &&
           list_push_int(obj->file->call, &obj->elements.vertices, (int32_t)point) &&
           list_push_int(obj->file->call, &obj->elements.uv_ids, (int32_t)uv);
}

static bool parse_element(obj_parser *obj, bool is_face) {
    if (is_face != obj->file->wants_mesh) {
        obj->other_kind = true;
        return true;
    }
    if (!obj->object_wanted && !obj->group_wanted) {
        return true;
    }
    size_t begin = obj->elements.vertices.count;
    while (next_word(obj)) {
        if (!parse_corner(obj)) {
            return false;
        }
    }
    if (is_face && obj->elements.vertices.count - begin < 3) {
        mane_report(obj->file->call, MANE_WARNING,
                    "%s: faces of fewer than three corners are left out", obj->file->path);
        obj->elements.vertices.count = obj->elements.uv_ids.count = begin;
        return true;
    }
    return list_push_int(obj->file->call, &obj->elements.offsets,
                         (int32_t)obj->elements.vertices.count);
}

static bool wants_name(obj_parser *obj, const char *name, size_t length) {
    return wants_object(obj->file, scratch_format(obj->file->call, "%.*s", (int)length, name));
}

/* The rest of the line is one name, spaces and all. After `g` it may also be several. */
static bool wants_names(obj_parser *obj, bool several) {
    if (!*obj->file->object || !next_word(obj)) {
        return !*obj->file->object;
    }
    size_t length = strcspn(obj->at, "\r\n");
    while (is_blank(obj->at[length - 1])) {
        length--;
    }
    bool wanted = wants_name(obj, obj->at, length);
    for (; several && next_word(obj); obj->at += word_length(obj->at)) {
        wanted |= wants_name(obj, obj->at, word_length(obj->at));
    }
    return wanted;
}

/* Notes an `o`, `g` or `usemtl`, which holds from the next face on. */
static bool note_naming(obj_parser *obj, char kind) {
    if (!(kind == 'u' ? obj->file->wants_materials : obj->file->wants_face_sets)) {
        return true;
    }
    size_t length = next_word(obj) ? strcspn(obj->at, "\r\n") : 0;
    obj_naming naming = {kind, obj->at, length, obj->elements.offsets.count - 1};
    return list_append(obj->file->call, &obj->namings, &naming, 1, sizeof naming);
}

static bool is_keyword(const char *word, size_t length, const char *keyword) {
    size_t i = 0;
    while (i < length && (word[i] | 0x20) == keyword[i]) {
        i++;
    }
    return i == length && !keyword[i];
}

static bool parse_statement(obj_parser *obj) {
    if (strncmp(obj->at, "\xef\xbb\xbf", 3) == 0) { /* files joined by cat */
        obj->at += 3;
    }
    const char *word = obj->at;
    size_t length = word_length(word);
    obj->at += length;
    if (is_keyword(word, length, "v")) {
        return parse_point(obj);
    }
    if (is_keyword(word, length, "vt")) {
        return parse_uv(obj);
    }
    if (is_keyword(word, length, "f") || is_keyword(word, length, "l")) {
        return parse_element(obj, (*word | 0x20) == 'f');
    }
    bool names_faces = is_keyword(word, length, "o") || is_keyword(word, length, "g") ||
                       is_keyword(word, length, "usemtl");
    if (names_faces && !note_naming(obj, (char)(*word | 0x20))) {
        return false;
    }
    if (is_keyword(word, length, "o")) {
        obj->object_wanted = wants_names(obj, false);
        obj->group_wanted = false;
    } else if (is_keyword(word, length, "g")) {
        obj->group_wanted = wants_names(obj, true);
    } else if (is_keyword(word, length, "curv") || is_keyword(word, length, "surf")) {
        obj->free_form = true;
    } else if (length > 0 && strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                          "_0123456789") < length + (*word <= '9')) {
        return fail_word(obj, word, "starts no OBJ statement; is this an OBJ file?");
    } else {
        obj->passed_over = true;
    }
    return true;
}

static size_t count_indices(const char *word) {
    size_t count = 0;
    for (size_t i = 0; !ends_word(word + i); i++) {
        count += word[i] != '/' && (i == 0 || word[i - 1] == '/');
    }
    return count;
}

/* What a statement's words show of whether it is whole. */
typedef struct outline {
    const char *keyword;
    size_t keyword_length;
    size_t words;
    const char *first, *last;
    bool continues; /* a backslash follows the last word */
} outline;

static outline outline_statement(obj_parser *obj) {
    obj->at = obj->line;
    outline found = {.keyword = next_word(obj) ? obj->at : "", .first = "", .last = ""};
    found.keyword_length = word_length(found.keyword);
    const char *end = obj->at += found.keyword_length;
    for (; next_word(obj); end = obj->at += word_length(obj->at)) {
        found.last = obj->at;
        found.first = found.words++ ? found.first : found.last;
    }
    found.continues = memchr(end, '\\', (size_t)(obj->at - end)) != NULL;
    return found;
}

static size_t count_slashes(const char *word) {
    size_t count = 0;
    for (; !ends_word(word); word++) {
        count += *word == '/';
    }
    return count;
}

static char last_letter(const char *word) {
    return *(ends_word(word) ? " " : word + word_length(word) - 1);
}

/* Whether a word stops where a digit is due. Some programs write every corner as `1//`. */
static bool stops_short(const char *word, const char *first) {
    if (last_letter(word) == '/') {
        return last_letter(first) != '/' || count_slashes(word) != count_slashes(first);
    }
    return strchr("+-eE", last_letter(word)) != NULL;
}

/* Without a newline, the statement must also have the words that its kind needs, the last as full
 * as the first. */
static bool is_complete(outline last, bool has_newline) {
    static const struct {
        const char *keyword;
        size_t least_words;
    } kinds[] = {{"f", 3}, {"l", 2}, {"p", 1}, {"v", 3}, {"vt", 1}, {"vn", 3}, {"vp", 1}};
    size_t least = 0;
    for (size_t i = 0; i < MANE_COUNT(kinds); i++) {
        if (is_keyword(last.keyword, last.keyword_length, kinds[i].keyword)) {
            least = kinds[i].least_words;
        }
    }
    if (least == 0) {
        return true;
    }
    bool lacks_blue = is_keyword(last.keyword, last.keyword_length, "v") && last.words == 5;
    bool is_full =
        last.words >= least && !lacks_blue && count_indices(last.last) >= count_indices(last.first);
    return !last.continues && !stops_short(last.last, last.first) && (has_newline || is_full);
}

/* OBJ has no end mark, but a file that ends in mid-statement was cut off. */
static bool check_last_statement(obj_parser *obj) {
    bool has_newline = obj->line && ends_line(obj->at[-1]);
    return !obj->line || is_complete(outline_statement(obj), has_newline) ||
           fail_line(obj, "the last statement is incomplete; the file is cut off, so copy or "
                          "export it again");
}

static bool parse_statements(obj_parser *obj) {
    while (*obj->at) {
        obj->line = obj->at;
        if (next_word(obj) && !parse_statement(obj)) {
            return false;
        }
        bool names_a_path = (*obj->line | 0x20) == 'm' || (*obj->line | 0x20) == 'u';
        while (!names_a_path && next_word(obj)) {
            obj->at += word_length(obj->at);
        }
        obj->at += strcspn(obj->at, "\r\n");
        obj->at += strspn(obj->at, "\r\n");
    }
    return check_last_statement(obj);
}

static bool check_parsed(obj_parser *obj) {
    mane_call *call = obj->file->call;
    if (obj->most_point >= (int64_t)obj->points.count) {
        obj->line = obj->most_point_line;
        return fail_line(obj, scratch_format(call, "vertex %d is used, but the file has only %zu",
                                             (int)obj->most_point + 1, obj->points.count));
    }
    obj->any_uv = obj->most_uv >= 0 && obj->uvs.count > 0;
    if (obj->any_uv && obj->most_uv >= (int64_t)obj->uvs.count) {
        obj->line = obj->most_uv_line;
        return fail_line(obj, scratch_format(call,
                                             "texture vertex %d is used, but the file has only %zu",
                                             (int)obj->most_uv + 1, obj->uvs.count));
    }
    if (obj->elements.offsets.count > 1) {
        if (obj->free_form) {
            mane_report(call, MANE_WARNING, "%s: free-form curves and surfaces are left out",
                        obj->file->path);
        }
        return true;
    }
    if (obj->free_form) {
        return fail_source(obj->file, "the file holds free-form curves or surfaces; export them as "
                                      "polylines or polygons, or as Alembic");
    }
    /* Points alone are a mesh, and no statement at all is empty geometry. */
    bool holds_other =
        obj->other_kind || (obj->points.count > 0 ? !obj->file->wants_mesh : obj->passed_over);
    return !(*obj->file->object || holds_other) || fail_no_object(obj->file);
}

/* The UV of each corner, or with `at` of the corners at those places. */
static bool add_uvs(const obj_parser *obj, mane_value *value, const char *domain, const char *name,
                    const int32_t *at, size_t count) {
    const int32_t *ids = obj->elements.uv_ids.items;
    vec2 *uv = mane_add(obj->file->call, value, domain, name, MANE_F32, 2, count);
    for (size_t i = 0; uv && i < count; i++) {
        int32_t id = !at ? ids[i] : at[i] < at[i + 1] ? ids[at[i]] : -1;
        uv[i] = id < 0 ? (vec2){0, 0} : ((const vec2 *)obj->uvs.items)[id];
    }
    return uv != NULL;
}

/* With `object` only the points that its faces use are kept, in the file's order. */
static bool add_mesh_points(const obj_parser *obj, mane_value *mesh, const mane_value *all) {
    mane_call *call = obj->file->call;
    if (!*obj->file->object) {
        return mane_share(call, mesh, MANE_POINT, "P", mane_get(call, all, MANE_POINT, "P")) &&
               mane_share(call, mesh, MANE_POINT, "color",
                          mane_get(call, all, MANE_POINT, "color"));
    }
    const list *vertices = &obj->elements.vertices;
    size_t count = 0;
    const int32_t *used =
        keep_used_points(call, vertices->items, vertices->count, obj->points.count, &count);
    return used && gather_domain(call, mesh, all, MANE_POINT, used, count);
}

/* Points without a colour are black, unless none of those wanted has one. */
static bool add_colors(const obj_parser *obj, mane_value *all) {
    mane_call *call = obj->file->call;
    const int32_t *colored = obj->colored.items;
    const list *used = &obj->elements.vertices;
    bool *has_color =
        obj->colored.count ? scratch_zeroed(call, obj->points.count, sizeof(bool)) : NULL;
    for (size_t i = 0; has_color && i < obj->colored.count; i++) {
        has_color[colored[i]] = true;
    }
    bool wanted = has_color && !*obj->file->object && obj->file->wants_mesh;
    for (size_t i = 0; has_color && !wanted && i < used->count; i++) {
        wanted = has_color[((const int32_t *)used->items)[i]];
    }
    vec3 *color = wanted ? add_vec3s(call, all, MANE_POINT, "color", obj->points.count) : NULL;
    for (size_t i = 0, next = 0; color && i < obj->points.count; i++) {
        color[i] = has_color[i] ? ((const vec3 *)obj->colors.items)[next++] : (vec3){0, 0, 0};
    }
    return !mane_stopped(call);
}

static bool fill_geometry(obj_parser *obj, mane_value *value) {
    mane_call *call = obj->file->call;
    mane_value *all = mane_create(call, MANE_RECORD);
    size_t count = obj->points.count;
    if (!add_copy(call, all, MANE_POINT, "P", MANE_F32, 3, obj->points.items, count) ||
        !add_colors(obj, all) ||
        !add_copy(call, value, MANE_WHOLE, "offsets", MANE_I32, 1, obj->elements.offsets.items,
                  obj->elements.offsets.count)) {
        return false;
    }
    const list *vertices = &obj->elements.vertices;
    if (!obj->file->wants_mesh) {
        return gather_domain(call, value, all, MANE_POINT, vertices->items, vertices->count) &&
               (!obj->any_uv ||
                add_uvs(obj, value, MANE_CURVE, "root_uv", obj->elements.offsets.items,
                        obj->elements.offsets.count - 1));
    }
    return add_mesh_points(obj, value, all) &&
           add_copy(call, value, MANE_WHOLE, "vertices", MANE_I32, 1, vertices->items,
                    vertices->count) &&
           (!obj->any_uv || add_uvs(obj, value, MANE_CORNER, "uv", NULL, vertices->count));
}

static bool read_obj(source *file, const mane_value *parsed, double frame) {
    (void)parsed, (void)frame;
    obj_parser obj = {.file = file,
                      .text = read_text(file),
                      .object_wanted = !*file->object,
                      .most_point = -1,
                      .most_uv = -1};
    obj.at = obj.text;
    mane_value *value = create_wanted(file);
    return obj.text && value && list_push_int(file->call, &obj.elements.offsets, 0) &&
           parse_statements(&obj) && check_parsed(&obj) &&
           (file->wants_mesh || chain_edges(file->call, &obj.elements, obj.points.count)) &&
           fill_geometry(&obj, value) && add_obj_sets(file, &obj.namings, value) &&
           (!file->wants_looks || read_material_libraries(file, obj.text, value)) &&
           add_object(file, value, NULL);
}

static bool survey_obj(source *file, bool *animated) {
    (void)animated;
    if (!file->declaring || !file->wants_looks) {
        return true;
    }
    const char *text = read_text(file);
    return text && read_material_libraries(file, text, NULL);
}

const reader obj_reader = {.extensions = ".obj",
                           .has_meshes = true,
                           .has_curves = true,
                           .survey = survey_obj,
                           .read = read_obj};
