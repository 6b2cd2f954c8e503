/* Writes the events of guest/protocol/witness.py. They go to the terminal that the test prints to, which is what orders
 * them among its start and end marks. An event is one write: the byte 0x1e, a JSON object, and a line feed. */
#include "witness.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TEXT = 1000, QUOTED = 6 * MOST_TEXT + 1, EVENT = 3 * QUOTED };

/* Opened for each event, since a program may close or reuse descriptors that it does not know. */
static void send(const char *event)
{
    const char *path = getenv("HARNESS_CHANNEL");
    int saved = errno, channel = path ? open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC) : -1;
    if (channel >= 0) {
        for (ssize_t done; *event; event += done > 0 ? done : 0)
            if ((done = write(channel, event, strlen(event))) < 0 && errno != EINTR)
                break;
        close(channel);
    }
    errno = saved;
}

/* The start of a text, as it stands between JSON's quotes. */
static const char *quote(const char *text, char quoted[QUOTED])
{
    char *end = quoted;
    for (int i = 0; text && text[i] && i < MOST_TEXT; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '"' || text[i] == '\\')
            end += sprintf(end, "\\u%04x", (unsigned char)text[i]);
        else
            *end++ = text[i];
    *end = 0;
    return quoted;
}

void report_instance(int validated)
{
    char event[64];
    snprintf(event, sizeof event, "\x1e{\"event\":\"InstanceMade\",\"validated\":%s}\n", validated ? "true" : "false");
    send(event);
}

void report_dispatches(const Device *device, const Shader *shader, uint64_t count)
{
    static const Shader unknown;
    char event[EVENT], device_name[QUOTED], name[QUOTED];
    shader = shader ? shader : &unknown;
    snprintf(event, sizeof event,
             "\x1e{\"event\":\"Use\",\"kind\":\"dispatch\",\"stages\":[\"compute\"],\"count\":%" PRIu64
             ",\"device\":\"%s\",\"sha256\":\"%s\",\"body\":\"%s\",\"name\":\"%s\"}\n",
             count, quote(device->name, device_name), shader->sha256, shader->body, quote(shader->name, name));
    send(event);
}

void report_misuse(const char *rule, const char *message)
{
    char event[EVENT], quoted_rule[QUOTED], quoted_message[QUOTED];
    snprintf(event, sizeof event, "\x1e{\"event\":\"Misuse\",\"rule\":\"%s\",\"message\":\"%s\"}\n",
             quote(rule, quoted_rule), quote(message, quoted_message));
    send(event);
}
