/* Words the findings of `sync`. */
#include "images.h"
#include "marks.h"

#include <search.h>

typedef struct {
    const void *later, *earlier; /* a site, or the name of a command */
    const char *lack;
} Said;

static void *said; /* since the last batch began */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *a, const void *b) { return memcmp(a, b, sizeof(Said)); }

static bool is_new(Said key)
{
    pthread_mutex_lock(&lock);
    bool new = !tfind(&key, &said, compare);
    if (new && !tsearch(duplicate(&key, sizeof key), &said, compare))
        abort();
    pthread_mutex_unlock(&lock);
    return new;
}

void hazards_reset(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(said, free);
    said = NULL;
    pthread_mutex_unlock(&lock);
}

static const void *identity(const Access *access, const Site *site)
{
    return site ? (const void *)site : access ? access->command : NULL;
}

static const char *describe(const Access *access, const Site *site, char text[MOST_TEXT])
{
    if (access && access->kind == VERTEX_READ)
        snprintf(text, MOST_TEXT, "%s (for its vertices)", access->command);
    else if (!site)
        return access ? access->command : "the host";
    else
        snprintf(text, MOST_TEXT, "%s (%s at %s)", access->command, TEXT(access->program, site->name),
                 TEXT(access->program, site->where));
    return text;
}

static bool is_fetch(const Access *access) { return stage_of(access->kind) == VERTEX_INPUT; }

/* The finding stands at the later access, unless only the earlier has a place in a shader. */
void report_hazard(const Access *later, const char *verb, const Access *earlier, const char *past, uint64_t byte,
                   const char *lack)
{
    const Site *second = later ? access_site(later, byte) : NULL, *first = earlier ? access_site(earlier, byte) : NULL;
    bool fetched = later && earlier && (is_fetch(later) || is_fetch(earlier));
    if ((byte >= FIRST_TEXEL || fetched) && !first && !second) /* Khronos's validation has that one */
        return;
    if (!is_new((Said){identity(later, second), identity(earlier, first), lack}))
        return;
    const Site *site = second ?: first;
    const Program *program = second ? later->program : first ? earlier->program : NULL;
    char one[MOST_TEXT], other[MOST_TEXT], message[3 * MOST_TEXT];
    char place[64] = "in the image";
    if (byte < FIRST_TEXEL)
        snprintf(place, sizeof place, "at byte %" PRIu64 " of the memory", byte);
    snprintf(message, sizeof message, "%s %s what %s%s %s %s, %s", describe(later, second, one), verb,
             later && earlier ? "an earlier " : "", describe(earlier, first, other), past, place, lack);
    send_event("Found", program ? program->shader : NULL, "\"check\":\"sync\",\"message\":\"%s\"%s%s", JSON(message),
               site ? "," : "", site ? TEXT(program, site->fields) : "");
}
