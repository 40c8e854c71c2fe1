/* A direction for each strand of `comb`: from curves on the skin, or from a vector map. */
#ifndef MANE_GUIDES_FLOW_H
#define MANE_GUIDES_FLOW_H

#include "guides.h"

/* Adds "flow" to the binding, if the node has either. `hair` is in the rest pose. */
bool bind_flow(mane_call *call, mane_value *binding, const curves_view *hair);

/* Has a job that combs along one direction follow the bound flow, if there is one. */
bool follow_flow(mane_call *call, comb_job *job);

#endif
