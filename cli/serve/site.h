/* Access control for HTTP requests, and the viewer's HTML page. */
#ifndef MANE_SERVE_SITE_H
#define MANE_SERVE_SITE_H

#include "serve/packets.h"

enum { SECRET_LENGTH = 32 };

/* Random hexadecimal digits. False when the system has no randomness to give. */
bool make_secret(char secret[SECRET_LENGTH + 1]);

void site_respond(const char *token, const http_request *request, http_response *response);
bool site_admits_socket(const char *token, const http_request *request);

#endif
