/* What a stage demands of its subgroups, for a second run of the check `subgroups`. */
#pragma once

#include "../common/layer.h"

/* Words to add to the checks that the instrumenter is given, each after a comma. They live to the end of the block.
 * `next` is the stage's chain. It loses any required size, which the instrumented module has in the driver's place. */
#define SUBGROUP_DEMANDS(next, full) subgroup_demands(next, full, (char[32]){0})
const char *subgroup_demands(const void **next, bool full, char words[32]);
