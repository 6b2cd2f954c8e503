/* How frames are counted. A frame is a call of vkQueuePresentKHR that has presented, and the first is frame 1. */
#pragma once

#include "layer.h"

static inline bool has_presented(VkResult result) { return result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR; }

/* The first of the chosen frames that is not before `frame`, or 0. They are listed in rising order. */
static inline uint64_t next_chosen(uint64_t frame)
{
    for (char *rest = is_heard() ? getenv("HARNESS_FRAMES") : NULL; rest; rest = *rest ? rest + 1 : NULL) {
        uint64_t chosen = strtoull(rest, &rest, 10);
        if (chosen >= frame)
            return chosen;
    }
    return 0;
}
