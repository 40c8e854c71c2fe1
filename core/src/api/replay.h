#ifndef MANE_API_REPLAY_H
#define MANE_API_REPLAY_H

#include "replay_service.h"

extern const replay_service replaying_service;

#endif
