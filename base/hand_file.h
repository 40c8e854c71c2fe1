/* What the data files of `sculpt` and `paint` share, for the operators that read them and the
 * server that writes them: the envelope, and where revisions are kept. See docs/brush-files.md. */
#ifndef MANE_BASE_HAND_FILE_H
#define MANE_BASE_HAND_FILE_H

#include <stddef.h>
#include <stdint.h>

#define SCULPT_MAGIC "MANESCPT"
#define PAINT_MAGIC "MANEPANT"

/* Ends the name of a revision that a saved graph has named. Those are never cleared away. */
#define SAVED_SUFFIX ".saved"

enum {
    HAND_FILE_VERSION = 1,
    MAGIC_SIZE = 8,
    CHECKSUM_SIZE = 16,
    REVISION_LENGTH = 16,
    LARGEST_HAND_FILE = 1 << 30
};

typedef struct revision_name {
    char hex[REVISION_LENGTH + 1];
} revision_name;

typedef struct hand_file {
    unsigned char *bytes; /* to free */
    size_t size;
} hand_file;

/* Fills in the last CHECKSUM_SIZE bytes. */
void seal_hand_file(hand_file file);

/* Why the bytes are not a whole file with that magic, or NULL. The text follows the file's name. */
const char *hand_file_fault(hand_file file, const char *magic);

/* Of a file without a fault. */
revision_name revision_of(hand_file file);

int is_revision_name(const char *text);

/* Returns 0 or an errno value. */
int read_hand_file(const char *path, hand_file *out);

/* The hidden folder beside a data file, to free. */
char *revision_folder(const char *path);

/* Reads a revision from that folder, and checks it. Returns 0, or an errno value: EBADMSG if it is
 * damaged. `found` gets the name of the file that was tried last, to free. */
int read_revision(const char *path, const char *revision, const char *magic, hand_file *out,
                  char **found);

#endif
