/* Reads the file of rules, once for each process. */
#include "profile.h"

static Rules loaded;

static bool read_limit(const char *line)
{
    Limit limit;
    char value[64];
    if (sscanf(line, "limit %u %u %c %c %63s", &limit.structure, &limit.offset, &limit.type, &limit.rule, value) != 5)
        return false;
    /* A float comes in 65536ths, since the program's locale decides what a decimal point looks like. */
    limit.real = strtoll(value, NULL, 10) / (limit.type == 'f' ? 65536.0 : 1);
    limit.whole = strtoull(value, NULL, 10);
    PUSH(loaded.limits, limit);
    return true;
}

static bool read_rule(const char *line)
{
    char name[MOST_NAME];
    Feature feature;
    Format format;
    VkFormatProperties *bits = &format.features;
    unsigned major, minor, separate;
    if (sscanf(line, "hide %u %u %255s", &feature.structure, &feature.offset, name) == 3) {
        feature.name = duplicate(name, strlen(name) + 1);
        PUSH(loaded.hidden, feature);
    } else if (!strcmp(line, "extensions\n"))
        loaded.lists_extensions = true;
    else if (sscanf(line, "extension %255s", name) == 1)
        PUSH(loaded.extensions, duplicate(name, strlen(name) + 1));
    else if (sscanf(line, "format %u %u %u %u", &format.format, &bits->linearTilingFeatures,
                    &bits->optimalTilingFeatures, &bits->bufferFeatures) == 4)
        PUSH(loaded.formats, format);
    else if (sscanf(line, "version %u %u", &major, &minor) == 2)
        loaded.version = VK_MAKE_API_VERSION(0, major, minor, 0);
    else if (sscanf(line, "memory %u %" SCNu64 " %" SCNu64 " %" SCNu64, &separate, &loaded.device_heap,
                    &loaded.host_heap, &loaded.window) == 4)
        loaded.separate = separate;
    else
        return read_limit(line);
    return true;
}

static void read_rules(void)
{
    char *path, line[2 * MOST_NAME];
    if (asprintf(&path, "%s/rules", getenv("HARNESS_PROFILE") ?: "") < 0)
        abort();
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return;
    while (fgets(line, sizeof line, file) && !(loaded.whole = !strcmp(line, "end\n")) && read_rule(line))
        ;
    fclose(file);
}

const Rules *rules(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_rules);
    return &loaded;
}
