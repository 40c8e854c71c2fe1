/* HTTP and WebSocket on a libuv loop. It is a library of its own, which `mane serve` loads, so that
 * no other command waits for libwebsockets and OpenSSL to load. It decides nothing about who may
 * ask for what. All of it runs on the loop's thread. */
#ifndef MANE_TRANSPORT_H
#define MANE_TRANSPORT_H

#include "mane/base.h"

#include <uv.h>

typedef struct listener listener;
typedef struct connection connection;

/* One message, or the body of a response. From malloc(); sending it transfers ownership. */
typedef struct packet {
    struct packet *next;
    size_t size;
    bool binary;
    unsigned char headroom[39]; /* for the frame's header */
    char bytes[];
} packet;

/* Each is empty when it is absent, and "?" when it is too long. */
typedef struct http_request {
    char path[256], host[256], origin[256], token[256];
    bool is_get;
} http_request;

typedef struct http_response {
    unsigned status;
    const char *type;
    char policy[768]; /* Content-Security-Policy */
    packet *body;
} http_response;

typedef struct transport_host {
    void *user;
    size_t largest_message; /* a peer that sends more is dropped */
    size_t largest_backlog; /* and so is one that leaves this much text unread */
    void (*respond)(void *user, const http_request *request, http_response *response);
    bool (*admit)(void *user, const http_request *request); /* to the WebSocket */
    /* Returns the `peer` of the other callbacks, or NULL to hang up. */
    void *(*opened)(void *user, connection *link);
    void (*received)(void *peer, const char *text, size_t size);
    void (*drained)(void *peer); /* all that was sent to it has left */
    void (*closed)(void *peer);
} transport_host;

typedef struct transport {
    /* On 127.0.0.1. A port of 0 is replaced with a free one. NULL, with a reason, on failure. */
    listener *(*listen)(uv_loop_t *loop, const transport_host *host, int *port,
                        const char **why_not);
    void (*send)(connection *link, packet *message);
    bool (*is_drained)(const connection *link);
    /* Closes every connection, runs the loop until it has no handle left, and frees the listener.
     */
    void (*shut_down)(listener *self);
} transport;

extern MANE_VISIBLE const transport mane_transport;

#endif
