// A draw of a million fragments.
#define SIDE 1024
#include "rig.h"

static bool million(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, "cover", "wide");
    say(&r, N - bug);
    vkCmdDraw(r.commands, 3, 1, 0, 0);
    return ends_with(&r, 1) && WORDS_ARE((uint32_t *)r.words.mapped + 1, N - 2, 2);
}

MAIN({"million", million})
