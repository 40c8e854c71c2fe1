#include "pictures.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

picture read_picture(const char *path) {
    png_image file = {.version = PNG_IMAGE_VERSION};
    ck_assert_msg(png_image_begin_read_from_file(&file, path), "%s: %s", path, file.message);
    file.format = PNG_FORMAT_RGBA;
    void *pixels = test_alloc((size_t)file.width * file.height, 4);
    ck_assert_msg(png_image_finish_read(&file, NULL, pixels, 0, NULL), "%s", file.message);
    return (picture){(int)file.width, (int)file.height, pixels};
}

mane_graph *preview_graph(const char *scene, const char *nodes, const char *links,
                          const char *params) {
    return load_nodes(scene,
                      "%s, 'look': {'op': 'preview', 'inputs': {'geometry': [%s]}, "
                      "'params': {'path': 'look.png', %s}}",
                      nodes, links, params);
}

picture draw(mane_graph *graph) {
    run_sinks(graph);
    return read_picture("look.png");
}

static const char *reader_node(const char *name, const char *type, const char *members) {
    static int file_count;
    const char *path = format("%s%d.json", name, file_count++);
    write_json(path, format("{'type': '%s', %s}", type, members));
    return format("'%s': {'op': 'read_%s', 'params': {'path': '%s'}}", name, type, path);
}

const char *curves_node(const char *name, const char *members) {
    return reader_node(name, "curves", members);
}

const char *mesh_node(const char *name, const char *members) {
    return reader_node(name, "mesh", members);
}

picture draw_curves(const char *members, const char *params) {
    return draw(preview_graph("", curves_node("hair", members), "'hair'", params));
}

const char *furry_ball(int strand_count) {
    return format("'skin': {'op': 'primitive', 'params': {'shape': 'sphere', 'size': 10}},"
                  "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': %d}},"
                  "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'},"
                  "         'params': {'length': 4, 'point_count': 4, 'width': 0.05}}",
                  strand_count);
}

const char *curtain(int count, double width, double z) {
    char *offsets = test_alloc((size_t)count, 16);
    char *points = test_alloc((size_t)count, 96);
    char *widths = test_alloc((size_t)count, 48);
    int used[3] = {0};
    for (int i = 0; i < count; i++) {
        double x = 40 * (i + 0.5) / count - 20;
        used[0] += sprintf(offsets + used[0], ",%d", 2 * i + 2);
        used[1] += sprintf(points + used[1], ",[%g,20,%g],[%g,-20,%g]", x, z, x, z);
        used[2] += sprintf(widths + used[2], ",%g,%g", width, width);
    }
    return format("'offsets': [0%s], 'point': {'P': [%s], 'width': [%s]}", offsets, points + 1,
                  widths + 1);
}

const uint8_t *pixel_at(picture from, int x, int y) {
    return from.pixels[y * from.width + x];
}

double mean_light(picture from, int x, int y, int radius, int channel) {
    double sum = 0;
    for (int row = y - radius; row <= y + radius; row++) {
        for (int column = x - radius; column <= x + radius; column++) {
            double value = pixel_at(from, column, row)[channel] / 255.0;
            double decoded = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
            sum += channel == 3 ? value : decoded;
        }
    }
    return sum / ((2 * radius + 1) * (2 * radius + 1));
}

silhouette find_silhouette(picture from) {
    silhouette found = {.left = from.width, .top = from.height, .right = -1, .bottom = -1};
    for (int y = 0; y < from.height; y++) {
        for (int x = 0; x < from.width; x++) {
            double alpha = pixel_at(from, x, y)[3] / 255.0;
            if (alpha > 0) {
                found.area += alpha;
                found.x += alpha * (x + 0.5);
                found.y += alpha * (y + 0.5);
                found.left = x < found.left ? x : found.left;
                found.right = x > found.right ? x : found.right;
                found.top = y < found.top ? y : found.top;
                found.bottom = y;
            }
        }
    }
    found.x /= fmax(found.area, 1e-9);
    found.y /= fmax(found.area, 1e-9);
    return found;
}

size_t differing_pixels(picture a, picture b) {
    ck_assert(a.width == b.width && a.height == b.height);
    size_t count = 0;
    for (int i = 0; i < a.width * a.height; i++) {
        count += memcmp(a.pixels[i], b.pixels[i], 4) != 0;
    }
    return count;
}
