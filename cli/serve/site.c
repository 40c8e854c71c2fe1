/* Listening on the loopback address keeps out other machines, and the token this machine's other
 * users. The Origin check stops cross-site requests, and the Host check DNS rebinding. */
#include "serve/site.h"

#include "alloc.h"
#include "files.h"
#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool make_secret(char secret[SECRET_LENGTH + 1]) {
    unsigned char bytes[SECRET_LENGTH / 2];
    if (uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL) != 0) {
        return false;
    }
    for (size_t i = 0; i < sizeof bytes; i++) {
        (void)snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
    }
    return true;
}

/* A constant-time comparison, against timing attacks. */
static bool is_token(const char *token, const char *given) {
    unsigned difference = 0;
    for (size_t i = 0; i <= SECRET_LENGTH; i++) {
        difference |= (unsigned char)(token[i] ^ given[i]);
    }
    return difference == 0;
}

/* With any port, since an SSH tunnel may have another. */
static bool is_loopback(const char *host) {
    size_t length = strcspn(host, ":");
    const char *port = host[length] ? host + length + 1 : "";
    return length == strlen("localhost") && !port[strspn(port, "0123456789")] &&
           (strncmp(host, "localhost", length) == 0 || strncmp(host, "127.0.0.1", length) == 0);
}

/* A browser always names the origin of a WebSocket; a program that is no browser has none. */
static bool is_own_origin(const http_request *request) {
    const size_t scheme = strlen("http://");
    return !request->origin[0] || (strncmp(request->origin, "http://", scheme) == 0 &&
                                   strcmp(request->origin + scheme, request->host) == 0);
}

static bool is_admitted(const char *token, const http_request *request) {
    return request->is_get && is_loopback(request->host) && is_own_origin(request) &&
           is_token(token, request->token);
}

bool site_admits_socket(const char *token, const http_request *request) {
    return is_admitted(token, request) && strcmp(request->path, "/socket") == 0;
}

/* Adds the Content-Security-Policy nonce to the page's scripts, so that the browser runs no
 * others. */
static packet *with_nonce(const char *page, const char *nonce) {
    char *marked = NULL;
    size_t size = 0;
    FILE *to = must_have(open_memstream(&marked, &size));
    for (const char *tag = strstr(page, "<script"); tag;) {
        const char *attributes = tag + strlen("<script");
        (void)fprintf(to, "%.*s nonce=\"%s\"", (int)(attributes - page), page, nonce);
        page = attributes;
        const char *end = strstr(page, "</script");
        tag = end ? strstr(end, "<script") : NULL;
    }
    (void)fputs(page, to);
    (void)fclose(to);
    packet *body = text_packet(must_have(marked));
    free(marked);
    return body;
}

static file_bytes read_page(void) {
    const char *folder = getenv("MANE_VIEWER");
    char *path = folder && folder[0]
                     ? string_format("%s/index.html", folder)
                     : string_format("%s/../share/mane/viewer/index.html", program_folder());
    file_bytes page = read_small_file(path);
    free(path);
    return page;
}

static void respond_in_words(http_response *response, unsigned status, const char *words) {
    *response = (http_response){status, "text/plain; charset=utf-8",
                                "default-src 'none'; frame-ancestors 'none'", text_packet(words)};
}

static void respond_with_page(const http_request *request, http_response *response) {
    char nonce[SECRET_LENGTH + 1];
    file_bytes page = read_page();
    if (!page.bytes || !make_secret(nonce)) {
        respond_in_words(response, 503,
                         "This Mane was built without its viewer. Run `scripts/build "
                         "--with-viewer`, and reload this page.\n");
    } else {
        *response =
            (http_response){200, "text/html; charset=utf-8", .body = with_nonce(page.bytes, nonce)};
        (void)snprintf(response->policy, sizeof response->policy,
                       "default-src 'none'; script-src 'nonce-%s'; connect-src ws://%s; "
                       "style-src 'unsafe-inline'; img-src data: blob:; font-src data:; "
                       "worker-src blob:; base-uri 'none'; form-action 'none'; "
                       "frame-ancestors 'none'",
                       nonce, request->host);
    }
    free(page.bytes);
}

void site_respond(const char *token, const http_request *request, http_response *response) {
    if (!is_admitted(token, request)) {
        respond_in_words(response, 403, "Open the whole address that `mane serve` printed.\n");
    } else if (strcmp(request->path, "/") != 0) {
        respond_in_words(response, 404, "There is one page, at /.\n");
    } else {
        respond_with_page(request, response);
    }
}
