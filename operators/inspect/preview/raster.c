#include "raster.h"

enum { DOUBLES = LANES / 2 };

typedef double vdouble __attribute__((vector_size(DOUBLES * sizeof(double))));
typedef float half_floats __attribute__((vector_size(DOUBLES * sizeof(float))));
typedef int32_t half_ints __attribute__((vector_size(DOUBLES * sizeof(int32_t))));

typedef struct scan {
    plane edges[3];
    double per_column[3];        /* -1 / a */
    double nearnesses[3];        /* the corners', for each unit of the opposite edge's value */
    vdouble columns;             /* 0, 1, 2 and so on */
    vdouble drops[MOST_STAGGER]; /* of samples below their row's top, by the first one's phase */
} scan;

/* Narrows a row's span to where the edges can be positive, so slivers cost no more than they cover.
 */
static void trim_span(const scan *lines, int left, int y, int *begin, int *end) {
    const plane *edges = lines->edges;
    for (int i = 0; i < 3; i++) {
        double best = edges[i].b * (edges[i].b > 0 ? y + 1 : y) + edges[i].c;
        if (edges[i].a > 0) {
            *begin = clamp_to_int((float)(best * lines->per_column[i] - left) - 1, *begin, *end);
        } else if (edges[i].a < 0) {
            *end = clamp_to_int((float)(best * lines->per_column[i] - left) + 2, *begin, *end);
        }
    }
}

static void scan_row(const scan *lines, int row, int begin, int end, int32_t owner,
                     const raster_target *target) {
    int period = target->stagger;
    int top = row + target->top;
    double shift = target->left + ((top + period) % period + 0.5) / period;
    int phase = (begin + target->left + period) % period;
    int phase_step = DOUBLES % period;
    half_ints numbers = __builtin_convertvector(lines->columns, half_ints);
    for (int column = begin; column < end; column += DOUBLES) {
        vdouble x = (lines->columns + column) + shift;
        vdouble y = top + lines->drops[phase];
        phase += phase_step - (phase + phase_step < period ? 0 : period);
        vdouble values[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            values[i] = lines->edges[i].a * x + lines->edges[i].b * y + lines->edges[i].c;
        }
        half_floats nearness = __builtin_convertvector(values[0] * lines->nearnesses[0] +
                                                           values[1] * lines->nearnesses[1] +
                                                           values[2] * lines->nearnesses[2],
                                                       half_floats);
        size_t sample = (size_t)row * (size_t)target->width + (size_t)column;
        half_ints old;
        memcpy(&old, target->nearness + sample, sizeof old);
        half_ints won = __builtin_convertvector(
                            (values[0] >= 0) & (values[1] >= 0) & (values[2] >= 0), half_ints) &
                        (nearness > (half_floats)old) & (numbers < end - column);
        old = (won & (half_ints)nearness) | (~won & old);
        memcpy(target->nearness + sample, &old, sizeof old);
        if (target->owners) {
            memcpy(&old, target->owners + sample, sizeof old);
            old = (won & owner) | (~won & old);
            memcpy(target->owners + sample, &old, sizeof old);
        }
    }
}

void KERNEL(raster_triangle)(const raster_vertex corners[3], uint32_t owner,
                             const raster_target *target) {
    rectangle extent = triangle_extent(corners, target);
    scan lines;
    double volume = find_edges(corners, lines.edges);
    if (!(volume > 0)) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        lines.per_column[i] = -1 / lines.edges[i].a;
        lines.nearnesses[i] = corners[i].nearness / volume;
    }
    lines.columns = (vdouble){0};
    for (int lane = 0; lane < DOUBLES; lane++) {
        lines.columns[lane] = lane;
    }
    double period = target->stagger;
    for (int phase = 0; phase < target->stagger; phase++) {
        vdouble place = lines.columns + (phase + 0.5);
        half_ints whole = __builtin_convertvector(place / period, half_ints);
        lines.drops[phase] =
            1 - (place - period * __builtin_convertvector(whole, vdouble)) / period;
    }
    for (int row = extent.y0; row < extent.y1; row++) {
        int begin = extent.x0;
        int end = extent.x1;
        if (end - begin > 24) {
            trim_span(&lines, target->left, row + target->top, &begin, &end);
        }
        scan_row(&lines, row, begin, end, (int32_t)owner, target);
    }
}
