/* Ctrl-C cancels the current engine, and a crash names the operator that was running. */
#ifndef MANE_CLI_SIGNALS_H
#define MANE_CLI_SIGNALS_H

#include "mane/mane.h"

void catch_signals(void);

/* Sets the engine that Ctrl-C cancels. Returns the previous one, or NULL if it was interrupted. */
mane_engine *set_interruptible(mane_engine *engine);

/* Gives this thread an alternate signal stack, so that a stack overflow is reported too. Call it
 * with false before the thread ends. */
void use_spare_stack(bool wanted);

#endif
