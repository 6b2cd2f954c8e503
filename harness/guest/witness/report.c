/* Records go to the terminal that the test prints to, which is what orders them among its start and end marks.
 * A record is one write: the byte 0x1e, "witness", fields parted by tabs, and a line feed. */
#define _GNU_SOURCE
#include "witness.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Opened for each record, since a program may close or reuse descriptors that it does not know. */
static void send(const char *record)
{
    const char *path = getenv("HARNESS_CHANNEL");
    int saved = errno, channel = path ? open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC) : -1;
    if (channel >= 0) {
        for (ssize_t done; *record; record += done > 0 ? done : 0)
            if ((done = write(channel, record, strlen(record))) < 0 && errno != EINTR)
                break;
        close(channel);
    }
    errno = saved;
}

/* The loader passes over a layer that is missing, so the validation layer's presence is evidence too. */
void report_loaded(void)
{
    void *validation = dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD);
    send(validation ? "\x1ewitness\tloaded\tvalidated\n" : "\x1ewitness\tloaded\tplain\n");
    if (validation)
        dlclose(validation);
}

void report_dispatches(const Device *device, const Shader *shader, uint64_t count)
{
    static const Shader unknown;
    char record[1024];
    shader = shader ? shader : &unknown;
    snprintf(record, sizeof record, "\x1ewitness\tdispatch\t%" PRIu64 "\t%s\t%s\t%s\t%.*s\n", count, shader->sha256,
             shader->body, device->name, (int)strcspn(shader->name, "\t\r\n\x1e"), shader->name);
    send(record);
}
