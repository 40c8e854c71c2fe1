/* A port type that has nothing to do with hair, and a pair of operators on it. Nothing here sizes,
 * hashes or stores a raster, yet rasters are cached in memory and on disk. */
#include <mane/plugin.h>

static const mane_port raster_port[] = {
    {.name = "raster", .type = "raster", .help = "A square of pixels."}};
static const mane_port passing_port[] = {
    {.name = "raster", .passes = "raster", .help = "Pixels of 0 or 1."}};
static const mane_param fractal_params[] = {{.name = "size",
                                             .kind = MANE_INT,
                                             .default_json = "64",
                                             .min = 1,
                                             .max = 8192,
                                             .help = "Pixels along a side."},
                                            {.name = "iterations",
                                             .kind = MANE_INT,
                                             .default_json = "200",
                                             .min = 1,
                                             .max = 10000,
                                             .help = "The most for a pixel."}};
static const mane_param threshold_params[] = {{.name = "level",
                                               .kind = MANE_FLOAT,
                                               .default_json = "1",
                                               .max = 1,
                                               .help = "Pixels from this level up become 1."}};

static bool validate(mane_call *call, const mane_value *raster) {
    const mane_array *rows = mane_get(call, raster, "row", "pixels");
    return (rows && rows->scalar == MANE_F32 && rows->components == rows->count) ||
           mane_fail(call, "a raster is a square of floats, one element a row");
}

typedef struct fractal_job {
    float *pixels;
    size_t size;
    int iterations;
} fractal_job;

static void draw_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const fractal_job *job = user;
    for (size_t pixel = begin * job->size; pixel < end * job->size; pixel++) {
        size_t row = pixel / job->size;
        double real = ((double)(pixel % job->size) + 0.5) / (double)job->size * 3 - 2;
        double imaginary = ((double)row + 0.5) / (double)job->size * 3 - 1.5;
        int n = 0;
        for (double x = 0, y = 0; n < job->iterations && x * x + y * y <= 4; n++) {
            double next_x = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next_x;
        }
        job->pixels[pixel] = (float)n / (float)job->iterations;
    }
}

static bool fractal(mane_call *call) {
    uint32_t size = (uint32_t)mane_param_int(call, "size");
    mane_value *raster = mane_create(call, "raster");
    fractal_job job = {mane_add(call, raster, "row", "pixels", MANE_F32, size, size), size,
                       mane_param_int(call, "iterations")};
    return job.pixels && mane_parallel_for(call, size, 1, draw_rows, &job) &&
           mane_output(call, "raster", raster);
}

static bool threshold(mane_call *call) {
    const mane_value *source = mane_input(call, "raster");
    const mane_array *rows = mane_get(call, source, "row", "pixels");
    mane_value *raster = mane_copy(call, source);
    float *pixels =
        mane_add(call, raster, "row", "pixels", MANE_F32, rows->components, rows->count);
    double level = mane_param_float(call, "level");
    for (size_t i = 0; pixels && i < rows->count * rows->components; i++) {
        pixels[i] = ((const float *)rows->data)[i] >= level ? 1 : 0;
    }
    return pixels && mane_output(call, "raster", raster);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_type type = {sizeof(mane_type), .name = "raster", .validate = validate};
    static const mane_operator pair[] = {
        {MANE_OPERATOR_SIZES, .name = "fractal", .help = "Draws the Mandelbrot set.",
         MANE_OUTPUTS(raster_port), MANE_PARAMS(fractal_params), .evaluate = fractal},
        {MANE_OPERATOR_SIZES, .name = "threshold", .help = "Turns a raster black and white.",
         MANE_INPUTS(raster_port), MANE_OUTPUTS(passing_port), MANE_PARAMS(threshold_params),
         .evaluate = threshold}};
    return registrar->add_type(registrar, &type) && registrar->add_operator(registrar, &pair[0]) &&
           registrar->add_operator(registrar, &pair[1]);
}

MANE_PLUGIN(register_all);
