/* The host functions for time and parameters. They refuse whatever is not in the task's key, so an
 * operator cannot be served a stale result for having read more than it declared. */
#include "eval/host.h"

#include <math.h>
#include <stdlib.h>

#define KIND(kind) (1u << (kind))
#define NUMBER_KINDS                                                                               \
    (KIND(MANE_BOOL) | KIND(MANE_INT) | KIND(MANE_FLOAT) | KIND(MANE_VEC3) | KIND(MANE_ENUM))
#define TEXT_KINDS                                                                                 \
    (KIND(MANE_STRING) | KIND(MANE_PATH) | KIND(MANE_ENUM) | KIND(MANE_CHANNEL) | KIND(MANE_JSON))

static double host_frame(mane_call *api) {
    call *self = call_of(api);
    if (self->phase == IN_DECLARE) {
        self->declaring->for_one_frame = true;
    } else if (self->task && self->task->stage == STAGE_EVALUATE) {
        call_require(self,
                     self->task->declared->needs_time ||
                         simulates(self->at->info.op, self->task->declared),
                     "mane_frame", "operators that call mane_need_time() in `declare`");
    }
    return self->frame;
}

/* After failing the call it gives a value that reads as zero or empty. */
static const param_value *read_param(call *self, const char *name, uint32_t kinds) {
    static const float flat[1][2] = {{0, 0}};
    static const param_value nothing = {.string = "", .ramp = {flat, 1}};
    const mane_operator *op = self->at->info.op;
    int index = find_param(op->params, op->param_count, name);
    const char *fault = NULL;
    if (index < 0) {
        fault = "that it does not declare";
    } else if (!(KIND(op->params[index].kind) & kinds)) {
        fault = "as the wrong kind";
    } else if (self->task && !read_in(op->params[index].stages, stage_bit(self->task->stage))) {
        fault = "outside its `stages`";
    } else {
        return &self->at->params[index];
    }
    mane_fail(&self->api, "operator fault: it reads a parameter \"%s\" %s", name, fault);
    return &nothing;
}

static const mane_param *param_of(const call *self, const param_value *value) {
    return &self->at->info.op->params[value - self->at->params];
}

/* The frame at which to read a parameter that changes. */
static double frame_for_param(call *self) {
    return self->phase == IN_DECLARE ? host_frame(&self->api) : self->frame;
}

static bool host_param_is_set(mane_call *api, const char *name) {
    return read_param(call_of(api), name, UINT32_MAX)->is_set;
}

static const double *host_param_numbers(mane_call *api, const char *name) {
    call *self = call_of(api);
    const param_value *value = read_param(self, name, NUMBER_KINDS);
    if (!param_is_animated(value)) {
        return value->numbers;
    }
    double *numbers = call_hold(self, HOLDS_MEMORY, alloc_resized(NULL, 3, sizeof(double)));
    param_numbers_at(param_of(self, value), value, frame_for_param(self), numbers);
    char *fault = value->formula ? param_fault(param_of(self, value), numbers) : NULL;
    if (fault) {
        mane_fail(api, "\"%s\" %s", name, fault);
        free(fault);
        return value->numbers; /* valid, for an operator that goes on before it notices */
    }
    return numbers;
}

static const char *path_at(call *self, const param_value *value, double frame) {
    const char *path = call_hold(self, HOLDS_MEMORY, param_path_at(value, frame));
    return !path[0] || call_may(self, param_access(param_of(self, value)), path) ? path : "";
}

/* Puts a file of a sequence in the key, or has the task planned again with it. */
static bool key_file_of_sequence(call *self, const char *path) {
    if (self->phase == IN_DECLARE && self->graph->recipe_version != 1) {
        mane_need_file(&self->api, path);
    } else if (self->task && self->task->stage != STAGE_SINK &&
               !key_covers_file(self->task, path)) {
        self->task->named_unkeyed_file = true;
        return mane_fail(&self->api,
                         "it reads other frames' files without naming them in `declare`, "
                         "so its key covers the whole sequence");
    }
    return true;
}

static const char *host_param_path_at(mane_call *api, const char *name, double frame) {
    call *self = call_of(api);
    const param_value *value = read_param(self, name, KIND(MANE_PATH));
    const char *path = path_at(self, value, frame);
    bool needs_key = path[0] && is_hashed_sequence(param_of(self, value), value);
    return !needs_key || key_file_of_sequence(self, path) ? path : "";
}

static const char *host_param_text(mane_call *api, const char *name) {
    call *self = call_of(api);
    const param_value *value = read_param(self, name, TEXT_KINDS);
    return value->folder ? path_at(self, value, value->is_sequence ? frame_for_param(self) : 0)
                         : value->string;
}

static bool host_param_is_sequence(mane_call *api, const char *name) {
    return read_param(call_of(api), name, KIND(MANE_PATH))->is_sequence;
}

static mane_ramp host_param_ramp(mane_call *api, const char *name) {
    return read_param(call_of(api), name, KIND(MANE_RAMP))->ramp;
}

static const mane_map *host_param_map(mane_call *api, const char *name) {
    call *self = call_of(api);
    const param_value *value = read_param(self, name, NUMBER_KINDS);
    const param_map *given = value->map;
    if (!given) {
        return NULL;
    }
    mane_map *map = call_hold(self, HOLDS_MEMORY, alloc_zeroed(1, sizeof *map));
    const mane_param *param = param_of(self, value);
    double margin = param->flags & MANE_PARAM_ABOVE_MIN ? 1e-6 * fmax(1, fabs(param->min)) : 0;
    *map = (mane_map){sizeof *map,
                      given->channel,
                      given->curve,
                      NULL,
                      (float)(param_least(param) + margin),
                      (float)param_most(param)};
    if (given->computed) {
        const char *port = call_hold(self, HOLDS_MEMORY, string_format(AMOUNT_PORT_FORMAT, name));
        const mane_value *values = mane_input(api, port);
        map->computed = values ? mane_attribute_at(api, values, 0) : NULL;
    }
    return map;
}

void host_add_params(mane_host *host) {
    host->frame = host_frame;
    host->param_is_set = host_param_is_set;
    host->param_numbers = host_param_numbers;
    host->param_text = host_param_text;
    host->param_path_at = host_param_path_at;
    host->param_is_sequence = host_param_is_sequence;
    host->param_ramp = host_param_ramp;
    host->param_map = host_param_map;
}
