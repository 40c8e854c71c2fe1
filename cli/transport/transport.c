#include "transport.h"

#include <libwebsockets.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libwebsockets copies whatever the socket does not take at once, so large messages go in pieces.
 */
enum { PIECE_BYTES = 1 << 18 };

_Static_assert(sizeof((packet){0}.headroom) >= LWS_PRE, "a frame's header must fit the headroom");

struct listener {
    transport_host host;
    uv_loop_t *loop;
    struct lws_context *context;
};

/* libwebsockets allocates and zeroes it. */
struct connection {
    struct lws *socket;
    const transport_host *host;
    void *peer;
    packet *first, *last;
    size_t sent; /* of the first packet */
    size_t text_backlog;
    char *incoming;
    size_t incoming_size, incoming_capacity;
};

static char library_error[256];

static void keep_library_error(int level, const char *line) {
    (void)level;
    if (!library_error[0]) {
        (void)snprintf(library_error, sizeof library_error, "%.*s", (int)strcspn(line, "\n"), line);
    }
}

static void send_packet(connection *link, packet *message) {
    if (link->text_backlog > link->host->largest_backlog) {
        free(message);
        lws_set_timeout(link->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
        return;
    }
    link->text_backlog += message->binary ? 0 : sizeof *message + message->size;
    message->next = NULL;
    *(link->first ? &link->last->next : &link->first) = message;
    link->last = message;
    lws_callback_on_writable(link->socket);
}

static bool is_drained(const connection *link) {
    return !link->first;
}

static void drop_first(connection *link) {
    packet *done = link->first;
    link->first = done->next;
    link->text_backlog -= done->binary ? 0 : sizeof *done + done->size;
    link->sent = 0;
    free(done);
}

/* A later fragment's header overwrites bytes that were already sent. */
static bool write_piece(connection *link) {
    packet *message = link->first;
    size_t left = message->size - link->sent;
    size_t size = left < PIECE_BYTES ? left : PIECE_BYTES;
    int kind = size == left ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP;
    if (link->peer) {
        kind = lws_write_ws_flags(message->binary ? LWS_WRITE_BINARY : LWS_WRITE_TEXT,
                                  link->sent == 0, size == left);
    }
    if (lws_write(link->socket, (unsigned char *)message->bytes + link->sent, size, kind) < 0) {
        return false;
    }
    link->sent += size;
    if (size == left) {
        drop_first(link);
    }
    if (link->first) {
        lws_callback_on_writable(link->socket);
    }
    return true;
}

static void close_connection(connection *link) {
    if (link->peer) {
        link->host->closed(link->peer);
    }
    while (link->first) {
        drop_first(link);
    }
    free(link->incoming);
    *link = (connection){0};
}

static void copy_header(struct lws *socket, enum lws_token_indexes which, char field[256]) {
    if (lws_hdr_copy(socket, field, 256, which) < 0) {
        memcpy(field, "?", 2);
    }
}

static http_request read_request(struct lws *socket) {
    http_request request = {.is_get = lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) > 0};
    copy_header(socket, WSI_TOKEN_GET_URI, request.path);
    copy_header(socket, WSI_TOKEN_HOST, request.host);
    copy_header(socket, WSI_TOKEN_ORIGIN, request.origin);
    char argument[sizeof request.token];
    const char *token = lws_get_urlarg_by_name(socket, "token=", argument, sizeof argument);
    (void)snprintf(request.token, sizeof request.token, "%s", token ? token : "");
    return request;
}

static bool write_headers(struct lws *socket, const http_response *response) {
    const char *const fields[][2] = {{"content-security-policy:", response->policy},
                                     {"x-content-type-options:", "nosniff"},
                                     {"referrer-policy:", "no-referrer"},
                                     {"cache-control:", "no-store"},
                                     {"connection:", "close"}};
    unsigned char buffer[LWS_PRE + 2048];
    unsigned char *start = buffer + LWS_PRE;
    unsigned char *at = start;
    unsigned char *end = buffer + sizeof buffer;
    int failed = lws_add_http_common_headers(socket, response->status, response->type,
                                             response->body->size, &at, end);
    for (size_t i = 0; i < MANE_COUNT(fields); i++) {
        failed |= lws_add_http_header_by_name(socket, (const unsigned char *)fields[i][0],
                                              (const unsigned char *)fields[i][1],
                                              (int)strlen(fields[i][1]), &at, end);
    }
    return !failed && lws_finalize_write_http_header(socket, start, &at, end) == 0;
}

static bool answer_request(struct lws *socket, const transport_host *host, connection *link) {
    http_request request = read_request(socket);
    http_response response = {0};
    host->respond(host->user, &request, &response);
    link->socket = socket;
    link->host = host;
    bool written = write_headers(socket, &response);
    send_packet(link, response.body);
    return written;
}

static bool confirm_upgrade(struct lws *socket, const transport_host *host, const char *protocol) {
    http_request request = read_request(socket);
    if (strcasecmp(protocol, "websocket") == 0 && host->admit(host->user, &request)) {
        return true;
    }
    (void)lws_return_http_status(socket, HTTP_STATUS_FORBIDDEN, NULL);
    return false;
}

static bool refuse_message(connection *link, enum lws_close_status status, const char *reason) {
    lws_close_reason(link->socket, status, (unsigned char *)reason, strlen(reason));
    return false;
}

static bool make_room(connection *link, size_t size) {
    if (size < link->incoming_capacity) {
        return true;
    }
    char *grown = realloc(link->incoming, 2 * size + 1);
    if (grown) {
        link->incoming = grown;
        link->incoming_capacity = 2 * size + 1;
    }
    return grown != NULL;
}

static bool receive_piece(connection *link, const char *bytes, size_t size) {
    size_t limit = link->host->largest_message;
    size_t total = link->incoming_size + size;
    if (lws_frame_is_binary(link->socket)) {
        return refuse_message(link, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "messages are text");
    }
    if (total > limit || lws_remaining_packet_payload(link->socket) > limit - total ||
        !make_room(link, total)) {
        return refuse_message(link, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "the message is too large");
    }
    if (size) {
        memcpy(link->incoming + link->incoming_size, bytes, size);
    }
    link->incoming[total] = '\0';
    bool complete = lws_is_final_fragment(link->socket);
    link->incoming_size = complete ? 0 : total;
    if (complete) {
        link->host->received(link->peer, link->incoming, total);
    }
    return true;
}

static bool write_message_piece(connection *link) {
    if (link->first && !write_piece(link)) {
        return false;
    }
    if (!link->first) {
        link->host->drained(link->peer);
    }
    return true;
}

/* False closes the connection. */
static bool handle(struct lws *socket, enum lws_callback_reasons reason, connection *link,
                   const char *bytes, size_t size) {
    const listener *self = lws_context_user(lws_get_context(socket));
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return answer_request(socket, &self->host, link);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return link->first && write_piece(link) && link->first;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return confirm_upgrade(socket, &self->host, bytes);
    case LWS_CALLBACK_ESTABLISHED:
        *link = (connection){.socket = socket, .host = &self->host};
        link->peer = self->host.opened(self->host.user, link);
        return link->peer != NULL;
    case LWS_CALLBACK_RECEIVE:
        return receive_piece(link, bytes, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_message_piece(link);
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
        if (link) {
            close_connection(link);
        }
        return true;
    default:
        return true;
    }
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *link, void *bytes,
                    size_t size) {
    return !socket || handle(socket, reason, link, bytes, size) ? 0 : -1;
}

/* On a foreign event loop, a context must be destroyed twice, with the loop run in between. */
static void shut_down(listener *self) {
    lws_context_destroy(self->context);
    (void)uv_run(self->loop, UV_RUN_DEFAULT);
    lws_context_destroy(self->context);
    free(self);
}

static listener *listen_on_loopback(uv_loop_t *loop, const transport_host *host, int *port,
                                    const char **why_not) {
    static const struct lws_protocols protocols[] = {{.name = "mane",
                                                      .callback = on_event,
                                                      .per_session_data_size = sizeof(connection),
                                                      .rx_buffer_size = 1 << 16,
                                                      .tx_packet_size = 2 * (size_t)PIECE_BYTES},
                                                     {0}};
    *why_not = library_error;
    listener *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (listener){.host = *host, .loop = loop};
    struct lws_context_creation_info wanted = {
        .iface = "127.0.0.1",
        .port = *port,
        .protocols = protocols,
        .gid = -1,
        .uid = -1,
        .max_http_header_data = 1 << 15, /* other programs' cookies come here too */
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_DISABLE_IPV6 |
                   LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8 |
                   LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND,
        .user = self,
        .foreign_loops = (void **)&self->loop,
        .pcontext = &self->context};
    lws_set_log_level(LLL_ERR, keep_library_error);
    self->context = lws_create_context(&wanted);
    struct lws_vhost *site = self->context ? lws_create_vhost(self->context, &wanted) : NULL;
    if (!site) {
        *why_not = self->context ? "the port is in use, or reserved" : library_error;
        shut_down(self);
        return NULL;
    }
    *port = lws_get_vhost_listen_port(site);
    return self;
}

const transport mane_transport = {listen_on_loopback, send_packet, is_drained, shut_down};
