#include "messages.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct {
    double began, last_shown;
    bool bar_visible;
} progress;

double seconds_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void clear_bar(void) {
    if (progress.bar_visible) {
        (void)fputs("\r\033[K", stderr);
        progress.bar_visible = false;
    }
}

/* Messages quote users' files, whose control characters must not reach the terminal. */
static void show_line(const char *label, const char *message) {
    clear_bar();
    char line[4096];
    (void)snprintf(line, sizeof line, "%s", message);
    for (char *c = line; *c; c++) {
        if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t') {
            *c = '?';
        }
    }
    (void)fprintf(stderr, "mane: %s: %s\n", label, line);
}

mane_status complain(mane_status status, const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    show_line("error", message);
    return status;
}

const char *level_name(mane_level level) {
    return level == MANE_NOTE ? "note" : level == MANE_WARNING ? "warning" : "check";
}

void print_message(mane_level level, const char *message) {
    show_line(level_name(level), message);
}

static void draw_bar(size_t done, size_t total, double elapsed) {
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    (void)fprintf(stderr, "\r[%-*.*s] %zu/%zu frames", width, (int)(done * width / total), full,
                  done, total);
    if (done > 0) {
        long left = (long)(elapsed / (double)done * (double)(total - done) + 0.5);
        (void)fprintf(stderr, ", %ld:%02ld left", left / 60, left % 60);
    }
    (void)fputs("\033[K", stderr);
    progress.bar_visible = true;
}

void print_progress(size_t done, size_t total) {
    double now = seconds_now();
    if (done == 0) {
        (void)signal(SIGPIPE, SIG_IGN); /* keep running if stderr's reader exits */
        progress.began = progress.last_shown = now;
    }
    bool terminal = isatty(STDERR_FILENO);
    bool due = now - progress.last_shown >= (terminal ? 0.1 : 1.0);
    if (terminal && done < total && (due || done == 0)) {
        draw_bar(done, total, now - progress.began);
    } else if (done == total || due) {
        clear_bar();
        (void)fprintf(stderr, "mane: %zu of %zu frames in %.2f s\n", done, total,
                      now - progress.began);
    }
    progress.last_shown = due ? now : progress.last_shown;
}
