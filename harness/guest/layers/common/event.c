/* Events go to the terminal that the test prints to, which is what orders them among its start and end marks. An event
 * is one write: the byte 0x1e, a JSON object, and a line feed. */
#include "layer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define CHANNEL "HARNESS_CHANNEL"

bool is_heard(void) { return getenv(CHANNEL) != NULL; }

/* Opened for each event, since a program may close or reuse descriptors that it does not know. */
static void send(const char *event)
{
    const char *path = getenv(CHANNEL);
    int channel = path ? open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC) : -1;
    if (channel < 0)
        return;
    for (ssize_t done; *event; event += done > 0 ? done : 0)
        if ((done = write(channel, event, strlen(event))) < 0 && errno != EINTR)
            break;
    close(channel);
}

const char *quote(const char *text, char quoted[QUOTED])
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

void print_shader(FILE *text, const Shader *shader)
{
    fprintf(text, "\"sha256\":\"%s\",\"body\":\"%s\",\"name\":\"%s\",", shader->sha256, shader->body,
            JSON(shader->name));
}

char *event_line(const char *kind, const Shader *shader, const char *fields, va_list arguments)
{
    char *event;
    size_t length;
    FILE *text = open_memstream(&event, &length);
    if (!text)
        abort();
    fprintf(text, "\x1e{\"event\":\"%s\",", kind);
    if (shader)
        print_shader(text, shader);
    vfprintf(text, fields, arguments);
    fputs("}\n", text);
    fclose(text);
    return event;
}

void send_event(const char *kind, const Shader *shader, const char *fields, ...)
{
    int saved = errno;
    va_list arguments;
    va_start(arguments, fields);
    char *event = event_line(kind, shader, fields, arguments);
    va_end(arguments);
    send(event);
    free(event);
    errno = saved;
}
