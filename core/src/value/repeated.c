#include "value/repeated.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A period has this many elements, which makes whole pages of any size in use. A process may have
 * some 65,000 mappings, so the periods of a long array are lengthened to keep them few. */
enum { PERIOD_ELEMENTS = 1 << 16, FEWEST_PERIODS = 8, MOST_PERIODS = 64 };

bool is_worth_repeating(const mane_array *element, size_t count) {
    return count >= (size_t)FEWEST_PERIODS * PERIOD_ELEMENTS && mane_element_size(element) <= 64;
}

void fill_with_element(void *data, const mane_array *element, size_t count) {
    size_t size = mane_element_size(element);
    size_t bytes = count * size;
    memcpy(data, element->data, count ? size : 0);
    for (size_t done = size; done < bytes; done *= 2) {
        memcpy((char *)data + done, data, done < bytes - done ? done : bytes - done);
    }
}

static size_t period_of(size_t count) {
    return PERIOD_ELEMENTS * (1 + count / ((size_t)PERIOD_ELEMENTS * MOST_PERIODS));
}

/* The last period is there for the readable bytes that follow every array. */
static size_t mapped_bytes(const mane_array *view) {
    size_t period = period_of(view->count);
    return (view->count / period + 2) * period * mane_element_size(view);
}

static bool map_periods(char *data, size_t bytes, size_t period_bytes) {
    int file = memfd_create("mane", MFD_CLOEXEC);
    bool mapped = file >= 0 && ftruncate(file, (off_t)period_bytes) == 0;
    for (size_t at = 0; mapped && at < bytes; at += period_bytes) {
        mapped = mmap(data + at, period_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                      0) != MAP_FAILED;
    }
    if (file >= 0) {
        (void)close(file);
    }
    return mapped;
}

/* A page of its own, before the data, ends in the array's header. */
array *repeated_array_create(const mane_array *element, size_t count) {
    size_t page = (size_t)getpagesize();
    size_t period_bytes = period_of(count) * mane_element_size(element);
    mane_array view = {NULL, count, element->components, element->scalar};
    char *start = mmap(NULL, page + mapped_bytes(&view), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    view.data = start + page;
    array *created = (array *)(start + page - MANE_ALIGNMENT);
    *created = (array){.view = view, .bytes = page + period_bytes, .holders = 1};
    if (!map_periods(start + page, mapped_bytes(&view), period_bytes)) {
        repeated_array_free(created);
        return NULL;
    }
    fill_with_element(start + page, element, period_of(count));
    return created;
}

void repeated_array_free(array *held) {
    size_t page = (size_t)getpagesize();
    (void)munmap((char *)held->view.data - page, page + mapped_bytes(&held->view));
}
