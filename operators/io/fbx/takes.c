/* Which takes play, over what time, and the scene at a moment of them. */
#include "parts.h"

typedef struct take_keys {
    double first, last; /* of the curves with several keys; `first` is above `last` without any */
    bool varies;
} take_keys;

static take_keys keys_of(const ufbx_anim_stack *take) {
    take_keys keys = {INFINITY, -INFINITY, false};
    for (size_t l = 0; l < take->layers.count; l++) {
        ufbx_anim_value_list values = take->layers.data[l]->anim_values;
        for (size_t i = 0; i < 3 * values.count; i++) {
            const ufbx_anim_curve *curve = values.data[i / 3]->curves[i % 3];
            if (curve && curve->keyframes.count > 1) {
                keys.first = fmin(keys.first, curve->min_time);
                keys.last = fmax(keys.last, curve->max_time);
                keys.varies |= curve->max_value > curve->min_value;
            }
        }
    }
    return keys;
}

/* Mixamo and MotionBuilder put an empty take before the one that was asked for. */
static const ufbx_anim_stack *usual_take(const ufbx_scene *scene) {
    const ufbx_anim_stack *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < scene->anim_stacks.count && best_rank < 2; i++) {
        take_keys keys = keys_of(scene->anim_stacks.data[i]);
        int rank = keys.varies + (keys.last > keys.first);
        best = rank > best_rank ? scene->anim_stacks.data[i] : best;
        best_rank = rank > best_rank ? rank : best_rank;
    }
    return best;
}

/* By name, or else by what follows the last `|`, as in Blender's `Armature|Run`, or by number. */
static const ufbx_anim_stack *find_take(const ufbx_scene *scene, const char *wanted) {
    const ufbx_anim_stack *by_action = NULL;
    const ufbx_anim_stack *by_number = NULL;
    size_t actions = 0;
    for (size_t i = 0; i < scene->anim_stacks.count; i++) {
        const ufbx_anim_stack *take = scene->anim_stacks.data[i];
        const char *bar = strrchr(take->name.data, '|');
        if (strcmp(wanted, take->name.data) == 0) {
            return take;
        }
        if (bar && strcmp(wanted, bar + 1) == 0) {
            by_action = actions++ == 0 ? take : NULL;
        }
        by_number = strcmp(wanted, number_name("", i).name) == 0 ? take : by_number;
    }
    return by_action ? by_action : by_number;
}

static bool fail_no_take(const fbx_request *request, const ufbx_scene *scene, const char *wanted) {
    size_t count = scene->anim_stacks.count;
    const char **names = mane_scratch(request->call, count + 1, sizeof *names);
    for (size_t i = 0; names && i <= count; i++) {
        names[i] = i < count ? scene->anim_stacks.data[i]->name.data : "none";
    }
    return names &&
           mane_fail(request->call,
                     "%s: the file holds no take named '%s'; set `animation` to one of: %s",
                     request->path, wanted, join_names(request->call, names, count + 1));
}

/* A take states its span. That of a file's only take is just where the time slider ended. */
static void cover_take(fbx_request *request, const ufbx_scene *scene, const ufbx_anim_stack *take) {
    take_keys span = keys_of(take);
    if (!(span.last > span.first)) {
        return;
    }
    if (take->time_end > fmax(take->time_begin, span.first) && take->time_begin < span.last) {
        span.first = take->time_begin;
        span.last = scene->anim_stacks.count > 1 ? take->time_end : fmax(take->time_end, span.last);
    }
    bool is_first = !(request->last_key > request->first_key);
    request->first_key = is_first ? span.first : fmin(request->first_key, span.first);
    request->last_key = is_first ? span.last : fmax(request->last_key, span.last);
}

static bool add_take(fbx_request *request, const ufbx_scene *scene, const ufbx_anim_stack *take,
                     list *takes) {
    cover_take(request, scene, take);
    return list_append(request->call, takes, &take, 1, sizeof(const ufbx_anim_stack *));
}

bool choose_takes(fbx_request *request, const ufbx_scene *scene, list *takes) {
    if (request->bind_pose) {
        return true;
    }
    const ufbx_anim_stack *take =
        request->take_count > 0 ? find_take(scene, request->whole_list) : usual_take(scene);
    if (take) {
        return add_take(request, scene, take, takes);
    }
    for (size_t i = 0; i < request->take_count; i++) {
        if (!(take = find_take(scene, request->takes[i]))) {
            return fail_no_take(request, scene, request->takes[i]);
        }
        if (!add_take(request, scene, take, takes)) {
            return false;
        }
    }
    return true;
}

static bool is_listed(const list *overrides, const ufbx_anim_prop *keyed) {
    const ufbx_prop_override_desc *items = overrides->items;
    for (size_t i = 0; i < overrides->count; i++) {
        if (items[i].element_id == keyed->element->element_id &&
            strcmp(items[i].prop_name.data, keyed->prop_name.data) == 0) {
            return true;
        }
    }
    return false;
}

/* Adds the value of each property that the take has keys for, unless it has one already. */
static bool list_values(mane_call *call, const ufbx_anim_stack *take, double time, list *values) {
    for (size_t l = 0; l < take->layers.count; l++) {
        ufbx_anim_prop_list props = take->layers.data[l]->anim_props;
        for (size_t i = 0; i < props.count; i++) {
            const ufbx_anim_prop *keyed = &props.data[i];
            ufbx_prop now =
                ufbx_evaluate_prop(take->anim, keyed->element, keyed->prop_name.data, time);
            ufbx_prop_override_desc value = {.element_id = keyed->element->element_id,
                                             .prop_name = keyed->prop_name,
                                             .value = now.value_vec4};
            if (!is_listed(values, keyed) && !list_append(call, values, &value, 1, sizeof value)) {
                return false;
            }
        }
    }
    return true;
}

/* Where takes that play together have keys for one property, the last one's hold. */
static ufbx_anim *combine(const fbx_request *request, const ufbx_scene *scene, const list *takes,
                          double time) {
    list values = {0};
    for (size_t i = takes->count; i-- > 0;) {
        if (!list_values(request->call, ((const ufbx_anim_stack **)takes->items)[i], time,
                         &values)) {
            return NULL;
        }
    }
    ufbx_anim_opts options = {.prop_overrides = {values.items, values.count}};
    ufbx_error error;
    ufbx_anim *combined = ufbx_create_anim(scene, &options, &error);
    if (!combined) {
        fail_ufbx(request, &error);
    }
    return combined;
}

/* A frame's time is rounded, and must not fall just before a stepped key that was set on it. */
static double time_in_take(const fbx_request *request, const ufbx_scene *scene) {
    double ticks = (double)scene->metadata.ktime_second;
    double time = fmin(fmax(request->seconds, request->first_key), request->last_key);
    return round(time * ticks) / ticks;
}

ufbx_scene *play_takes(const fbx_request *request, ufbx_scene *scene, const list *takes) {
    if (takes->count == 0) {
        ufbx_retain_scene(scene);
        return scene;
    }
    double time = time_in_take(request, scene);
    ufbx_anim *combined = takes->count > 1 ? combine(request, scene, takes, time) : NULL;
    if (takes->count > 1 && !combined) {
        return NULL;
    }
    const ufbx_anim *anim = combined ? combined : (*(const ufbx_anim_stack **)takes->items)->anim;
    ufbx_error error;
    ufbx_scene *posed = ufbx_evaluate_scene(scene, anim, time, NULL, &error);
    ufbx_free_anim(combined);
    if (!posed) {
        fail_ufbx(request, &error);
    }
    return posed;
}
