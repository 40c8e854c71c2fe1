#include "read/timing.h"

enum { TIMING_AUTO, TIMING_SECONDS, TIMING_FRAMES, TIMING_FIRST_KEY };

/* Differences from this many frames up count as a slip. 23.976 against 24 is 1 at frame 1001. */
#define SLIP 0.9
/* A clip whose first key is no later than this, in seconds, was keyed from frame 1. */
#define LONGEST_FRAME (1 / 23.0)
/* One whose first key is later than this was keyed on a shot's frames: nobody pauses so long. */
#define LONGEST_PAUSE 10

void cover_seconds(source *file, double first, double last) {
    timeline *keys = &file->keys;
    double fps = file->call->scene->fps;
    if (!isfinite(first * fps) || !isfinite(last * fps) || !(last > first)) {
        return;
    }
    bool is_first = !(keys->last > keys->first);
    keys->first = is_first ? first * fps : fmin(keys->first, first * fps);
    keys->last = is_first ? last * fps : fmax(keys->last, last * fps);
}

/* Within the rounding of a float. */
static bool is_whole(double frame) {
    return fabs(frame - round(frame)) < 1e-4 + 2e-7 * fabs(frame);
}

double guess_rate(const mane_scene *scene, const double *seconds, size_t count) {
    const double rates[] = {scene->fps, 24, 25, 30, 24000 / 1001.0, 23.976, 30000 / 1001.0,
                            29.97,      48, 50, 60, 60000 / 1001.0};
    for (size_t r = 0; r < MANE_COUNT(rates); r++) {
        size_t fitting = 0;
        while (fitting < count && is_whole(seconds[fitting] * rates[r])) {
            fitting++;
        }
        if (fitting == count) {
            return rates[r];
        }
    }
    return 0;
}

void cover_clip(source *file, const double *seconds, size_t count) {
    double first = INFINITY;
    double last = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        first = fmin(first, seconds[i]);
        last = fmax(last, seconds[i]);
    }
    cover_seconds(file, first, last);
    file->keys.rate = guess_rate(file->call->scene, seconds, count);
    file->keys.is_clip = true;
}

/* ---- Choosing -------------------------------------------------------------------------------- */

static double rate_of(const mane_scene *scene, const timeline *keys) {
    return keys->rate > 0 && isfinite(keys->rate) ? keys->rate : scene->fps;
}

static bool rates_differ(const mane_scene *scene, const timeline *keys) {
    return fabs(rate_of(scene, keys) / scene->fps - 1) > 1e-5;
}

/* Files round their times, and a frame must still meet the key that was set on it. */
static double on_frame(const mane_scene *scene, const timeline *keys, double time) {
    double scale = rate_of(scene, keys) / scene->fps;
    return is_whole(time * scale) ? round(time * scale) / scale : time;
}

/* TIMING_AUTO stands for the format's own rule here. */
static playback playback_of(const mane_scene *scene, const timeline *keys, int timing) {
    playback play = {.speed = 1};
    if (timing == TIMING_FRAMES) {
        play.speed = scene->fps / rate_of(scene, keys);
    } else if (timing == TIMING_FIRST_KEY) {
        play.from = scene->first_frame;
        play.to = on_frame(scene, keys, keys->first);
    } else if (timing == TIMING_AUTO && keys->is_clip) {
        play.from = scene->first_frame;
    }
    return play;
}

typedef struct frame_range {
    double first, last;
} frame_range;

/* The scene's frames on which the file moves, before any time offset. */
static frame_range played_range(const mane_scene *scene, const timeline *keys, int timing) {
    playback play = playback_of(scene, keys, timing);
    return (frame_range){play.from + (on_frame(scene, keys, keys->first) - play.to) / play.speed,
                         play.from + (on_frame(scene, keys, keys->last) - play.to) / play.speed};
}

static double distance_to(frame_range range, double frame) {
    return fmax(fmax(range.first - frame, frame - range.last), 0);
}

/* Only the scene's first frame is evidence, since no result may depend on its last. */
static int evident_timing(mane_call *call, const timeline *keys) {
    const mane_scene *scene = call->scene;
    double start = scene->first_frame;
    frame_range usual = played_range(scene, keys, TIMING_AUTO);
    frame_range by_number = played_range(scene, keys, TIMING_FRAMES);
    if (keys->is_clip && keys->first > 0 && keys->first <= LONGEST_FRAME * scene->fps) {
        return TIMING_FIRST_KEY;
    }
    bool starts_alike = fabs(by_number.first - start) < 0.01 && fabs(usual.first - start) >= SLIP;
    bool keyed_in_a_shot = keys->is_clip && keys->first > LONGEST_PAUSE * scene->fps;
    bool much_nearer = !mane_param_bool(call, "loop") &&
                       distance_to(usual, start) >= SLIP + 3 * distance_to(by_number, start);
    return starts_alike || keyed_in_a_shot || much_nearer ? TIMING_FRAMES : TIMING_AUTO;
}

static int choose_timing(mane_call *call, const timeline *keys, double offset) {
    int asked = mane_param_int(call, "timing");
    if (!(keys->last > keys->first)) {
        return TIMING_AUTO;
    }
    if (asked != TIMING_AUTO) {
        return asked;
    }
    int evident = evident_timing(call, keys);
    double gap = played_range(call->scene, keys, evident).first -
                 played_range(call->scene, keys, TIMING_AUTO).first;
    bool made_up_by_offset = fabs(offset - gap) < fabs(offset);
    return made_up_by_offset ? TIMING_AUTO : evident;
}

playback choose_playback(mane_call *call, const timeline *keys, double offset) {
    const mane_scene *scene = call->scene;
    int timing = choose_timing(call, keys, offset);
    playback play = playback_of(scene, keys, timing);
    if (keys->is_clip && mane_param_bool(call, "loop")) {
        bool opens_with_a_pause = timing == TIMING_AUTO && keys->first > LONGEST_FRAME * scene->fps;
        play.loop_begin = opens_with_a_pause ? 0 : on_frame(scene, keys, keys->first);
        play.loop_end = on_frame(scene, keys, keys->last);
    }
    return play;
}

double time_in_file(const playback *play, double frame) {
    double time = play->to + (frame - play->from) * play->speed;
    double length = play->loop_end - play->loop_begin;
    return length > 0 ? time - floor((time - play->loop_begin) / length + 1e-9) * length : time;
}

static double frames_outside(const source *file, double time) {
    const timeline *keys = &file->keys;
    return file->loop || !(keys->last > keys->first)
               ? 0
               : distance_to((frame_range){keys->first, keys->last}, time);
}

double speed_in_file(const source *file, const playback *play, double time) {
    return frames_outside(file, time) > 0.01 ? 0 : play->speed;
}

/* ---- Messages -------------------------------------------------------------------------------- */

static const mane_shot_service *shot_of(mane_call *call) {
    return mane_service(call, MANE_SHOT_SERVICE, MANE_SHOT_REVISION);
}

static double for_show(double frame) {
    return round(frame * 100) / 100 + 0.0;
}

static const char *describe_ranges(const source *file) {
    const mane_scene *scene = file->call->scene;
    frame_range own = played_range(scene, &file->keys, TIMING_FRAMES);
    return scratch_format(
        file->call, "%s has frames %g to %g%s, and the scene %g to %g at %.5g fps", file->path,
        for_show(own.first), for_show(own.last),
        file->keys.rate > 0 ? scratch_format(file->call, " at %.5g fps", file->keys.rate) : "",
        scene->first_frame, shot_of(file->call)->last_frame(file->call), scene->fps);
}

static void check_rates(const source *file, int timing, double offset) {
    const mane_scene *scene = file->call->scene;
    double ratio = rate_of(scene, &file->keys) / scene->fps;
    if (timing == TIMING_FRAMES && rates_differ(scene, &file->keys)) {
        mane_report(file->call, MANE_WARNING,
                    "%s. They are matched by frame number, which changes the speed; set the "
                    "scene's `fps` to the file's, or `timing` to frames to accept that",
                    describe_ranges(file));
    } else if (timing == TIMING_AUTO && !file->keys.is_clip && !file->loop && offset == 0 &&
               fabs((scene->first_frame - 1) * (ratio - 1)) >= SLIP) {
        mane_report(file->call, MANE_WARNING,
                    "%s. They are matched by seconds, so frame %g shows the file's frame %g; set "
                    "the scene's `fps` to the file's, or `timing` to frames or seconds",
                    describe_ranges(file), scene->first_frame,
                    for_show(scene->first_frame * ratio));
    }
}

static void check_coverage(const source *file, int timing, double offset) {
    mane_call *call = file->call;
    frame_range scene = {call->scene->first_frame, shot_of(call)->last_frame(call)};
    frame_range played = played_range(call->scene, &file->keys, timing);
    played = (frame_range){played.first + offset, played.last + offset};
    if (file->loop || (played.first - scene.first < SLIP && scene.last - played.last < SLIP)) {
        return;
    }
    bool overlaps = played.first <= scene.last && played.last >= scene.first;
    double asked = shot_of(call)->asked_frame(call);
    if (!overlaps && played.first - asked < SLIP && asked - played.last < SLIP) {
        return; /* the caller has chosen the file's frames over the scene's */
    }
    bool chosen = mane_param_int(call, "timing") != TIMING_AUTO;
    mane_report(call, overlaps && chosen ? MANE_NOTE : MANE_WARNING,
                "%s. It moves on the scene's frames %g to %g only, and freezes outside them; set "
                "`timing` to frames or first_key, or set `time_offset` or `loop`",
                describe_ranges(file), for_show(played.first), for_show(played.last));
}

static double offset_at(mane_call *call, double frame) {
    return shot_of(call)->number_at(call, "time_offset", frame);
}

/* Reports the first of the scene's frames on which the file freezes or changes its timing. */
static void check_keyed_offset(const source *file, int timing) {
    mane_call *call = file->call;
    double first = call->scene->first_frame;
    frame_range played = played_range(call->scene, &file->keys, timing);
    for (int i = 0; first + i <= shot_of(call)->last_frame(call); i++) {
        double offset = offset_at(call, first + i);
        if (choose_timing(call, &file->keys, offset) != timing) {
            mane_report(call, MANE_WARNING,
                        "%s. From frame %g the keyed `time_offset` has them matched in another "
                        "way, so the motion jumps; set `timing`",
                        describe_ranges(file), first + i);
            return;
        }
        if (!file->loop && distance_to(played, first + i - offset) >= SLIP) {
            mane_report(call, MANE_WARNING,
                        "%s. On frame %g the keyed `time_offset` of %g leaves the file's frames, "
                        "so it freezes; change the keys, or set `timing` or `loop`",
                        describe_ranges(file), first + i, for_show(offset));
            return;
        }
    }
}

void check_timing(const source *file) {
    mane_call *call = file->call;
    if (!(file->keys.last > file->keys.first)) {
        return;
    }
    double offset = offset_at(call, call->scene->first_frame);
    int timing = choose_timing(call, &file->keys, offset);
    if (mane_param_int(call, "timing") == TIMING_AUTO) {
        check_rates(file, timing, offset);
    }
    if (shot_of(call)->is_keyed(call, "time_offset")) {
        check_keyed_offset(file, timing);
    } else {
        check_coverage(file, timing, offset);
    }
}

/* Motion blur and simulations look up to a frame beyond the scene, and that is no news. */
void check_frame_timing(const source *file, double time) {
    mane_call *call = file->call;
    frame_range scene = {call->scene->first_frame, shot_of(call)->last_frame(call)};
    bool foreseen = distance_to(scene, mane_frame(call)) <= 1;
    if (!foreseen && frames_outside(file, time) > 1) {
        mane_report(call, MANE_WARNING,
                    "%s. This frame lies outside the file's, so it freezes; set `timing`, "
                    "`time_offset` or `loop`",
                    describe_ranges(file));
    }
}
