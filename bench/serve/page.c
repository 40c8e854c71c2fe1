#include "page.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FINAL = 128, MASKED = 128, TEXT = 1, BINARY = 2, SHORT_LENGTH = 126, LONG_LENGTH = 127 };

static pid_t start_server(char address[256]) {
    int ends[2];
    pid_t server = pipe(ends) == 0 ? fork() : -1;
    if (server == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
        (void)dup2(ends[1], STDOUT_FILENO);
        execl(MANE_PROGRAM, "mane", "serve", bench_temporary("graph.json"), "--threads=2",
              "--quiet", NULL);
        _exit(EXIT_FAILURE);
    }
    FILE *output = server > 0 && close(ends[1]) == 0 ? fdopen(ends[0], "r") : NULL;
    if (!output || !fgets(address, 256, output)) {
        bench_fail("%s serve did not start", MANE_PROGRAM);
    }
    (void)fclose(output);
    address[strcspn(address, "\n")] = '\0';
    return server;
}

page page_open(void) {
    char line[256];
    page self = {.server = start_server(line), .socket = socket(AF_INET, SOCK_STREAM, 0)};
    long port = strtol(strrchr(line, ':') + 1, NULL, 10);
    struct sockaddr_in to = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    if (connect(self.socket, (struct sockaddr *)&to, sizeof to) != 0 ||
        !(self.incoming = fdopen(self.socket, "r"))) {
        bench_fail("cannot connect to %s", line);
    }
    (void)setsockopt(self.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    (void)dprintf(self.socket,
                  "GET /socket%s HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
                  strchr(line, '?'));
    while (fgets(line, sizeof line, self.incoming) && line[0] != '\r') {
    }
    return self;
}

void page_close(page *self) {
    (void)fclose(self->incoming);
    (void)kill(self->server, SIGTERM);
    (void)waitpid(self->server, NULL, 0);
    free(self->message);
}

/* A mask of zero leaves the text as it is. */
void page_send(page *self, const char *format, ...) {
    unsigned char frame[1 << 14] = {FINAL | TEXT, MASKED | SHORT_LENGTH};
    char *text = (char *)frame + 8;
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof frame - 8, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    frame[2] = (unsigned char)(size >> 8);
    frame[3] = (unsigned char)size;
    if (size >= (int)sizeof frame - 8 || write(self->socket, frame, 8 + (size_t)size) != 8 + size) {
        bench_fail("cannot send to the server");
    }
}

void page_edit(page *self, const char *graph) {
    char escaped[1 << 13] = "";
    for (char *to = escaped; *graph && to < escaped + sizeof escaped - 2; graph++) {
        to = mempcpy(stpcpy(to, *graph == '\'' ? "\\" : ""), graph, 1);
    }
    page_send(self, "{'type': 'edit', 'revision': 1, 'text': '%s'}", escaped);
}

static size_t read_number(page *self, int bytes) {
    size_t number = 0;
    for (int i = 0; i < bytes; i++) {
        int byte = fgetc(self->incoming);
        if (byte == EOF) {
            bench_fail("the server hung up");
        }
        number = number << 8 | (size_t)byte;
    }
    return number;
}

/* Returns whether it is binary. */
static bool read_message(page *self, size_t *size) {
    bool binary = false;
    *size = 0;
    for (size_t first = 0; !(first & FINAL);) {
        first = read_number(self, 1);
        binary |= (first & 15) == BINARY;
        size_t length = read_number(self, 1);
        length = length < SHORT_LENGTH ? length : read_number(self, length == LONG_LENGTH ? 8 : 2);
        if (*size + length >= self->capacity) {
            self->capacity = 2 * (*size + length) + 1;
            self->message = realloc(self->message, self->capacity);
        }
        if (!self->message || fread(self->message + *size, 1, length, self->incoming) != length) {
            bench_fail("cannot read from the server");
        }
        *size += length;
        self->message[*size] = '\0';
    }
    return binary;
}

size_t page_await_geometry(page *self) {
    size_t size = 0;
    while (!read_message(self, &size)) {
        if (strstr(self->message, "\"type\":\"failed\"")) {
            bench_fail("%s", self->message);
        }
    }
    return size;
}

const char *page_await(page *self, const char *type) {
    char wanted[64];
    (void)snprintf(wanted, sizeof wanted, "\"type\":\"%s\"", type);
    size_t size = 0;
    while (read_message(self, &size) || !strstr(self->message, wanted)) {
        if (strstr(self->message, "\"type\":\"failed\"")) {
            bench_fail("%s", self->message);
        }
    }
    return self->message;
}
