/* The folder that all processes of a test write to. Whatever is written there outlives a crash of the process. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* As in guest/protocol/journal.py. The host sets the limits, and the processes share the counts. */
static struct {
    uint64_t most_bytes, most_dispatches;
    _Atomic uint64_t bytes, dispatches, refused, lost, numbers, processes;
} *totals;

static char *folder;
static uint64_t process;
static pid_t numbered;

#define PATH(...) path_of((char[PATH_MAX]){0}, __VA_ARGS__)
static const char *path_of(char path[PATH_MAX], const char *start, const char *end)
{
    snprintf(path, PATH_MAX, "%s/%s%s", folder, start, end);
    return path;
}

static void *map_file(const char *path, size_t size, bool writable)
{
    int file = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    void *start = MAP_FAILED;
    if (!fstat(file, &status) && (size_t)status.st_size == size)
        start = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    close(file);
    return start == MAP_FAILED ? NULL : start;
}

bool journal_open(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *given = getenv("HARNESS_JOURNAL");
    if (!folder && given) {
        folder = duplicate(given, strlen(given) + 1);
        totals = map_file(PATH("totals", ""), sizeof *totals, true);
    }
    if (totals && numbered != getpid()) {
        numbered = getpid();
        process = totals->processes++;
    }
    pthread_mutex_unlock(&lock);
    return totals;
}

uint64_t journal_process(void) { return process; }

uint64_t journal_number(void) { return ++totals->numbers; }

bool journal_admits(void)
{
    bool admitted = totals->bytes < totals->most_bytes && totals->dispatches++ < totals->most_dispatches;
    totals->refused += !admitted;
    return admitted;
}

/* Opened each time, since a program may close or reuse descriptors that it does not know. */
static bool write_file(const char *path, int flags, const char *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0644);
    if (file < 0)
        return false;
    for (ssize_t done; size; bytes += MAX(done, 0), size -= MAX(done, 0))
        if ((done = write(file, bytes, size)) < 0 && errno != EINTR)
            break;
    return !close(file) && !size;
}

/* The length is of no use here, but the stream needs a place for it as long as it is open. */
FILE *text_open(char **text)
{
    static _Thread_local size_t length;
    FILE *stream = open_memstream(text, &length);
    if (!stream)
        abort();
    return stream;
}

void journal_write(const char *event, const char *fields, ...)
{
    va_list arguments;
    va_start(arguments, fields);
    char *line = event_line(event, NULL, fields, arguments);
    va_end(arguments);
    totals->bytes += strlen(line);
    totals->lost += !write_file(PATH("journal", ""), O_APPEND, line, strlen(line));
    free(line);
}

uint64_t journal_begin(const Program *program, const char *members, const char *end)
{
    uint64_t number = journal_number();
    journal_write("Began", "\"number\":%" PRIu64 ",\"stage\":%s,\"dispatch\":{%s%s\"end\":\"%s\"}", number,
                  program->stage, program->json, members, end);
    send_event("Entered", NULL, "\"number\":%" PRIu64, number);
    return number;
}

void journal_omit(const char *reason) { journal_write("Omitted", "\"reason\":\"%s\"", reason); }

static const char too_large[] = "some of its data would take the capture past its size limit";

const char *blob_misfit(size_t size) { return size > totals->most_bytes ? too_large : NULL; }

const char *blob_save(const void *bytes, size_t size, Blob blob)
{
    *blob = 0;
    if (blob_misfit(size))
        return too_large;
    Blob name;
    sha256(bytes, size, name);
    if (access(PATH("blobs/", name), F_OK)) {
        if ((totals->bytes += size) > totals->most_bytes) /* and so no later dispatch is admitted */
            return too_large;
        char part[24];
        snprintf(part, sizeof part, "%" PRIu64, journal_number());
        if (!write_file(PATH("part", part), O_TRUNC, bytes, size) || rename(PATH("part", part), PATH("blobs/", name)))
            return "some of its data could not be written to the disk";
    }
    strcpy(blob, name);
    return NULL;
}

static bool blob_holds(const Blob blob, const void *bytes, size_t size)
{
    void *saved = map_file(PATH("blobs/", blob), size, false);
    bool same = saved && !memcmp(saved, bytes, size);
    if (saved)
        munmap(saved, size);
    return same;
}

const char *blob_save_again(Device *device, const void *place, const void *bytes, size_t size, Blob blob)
{
    const char *last = table_get(VK_OBJECT_TYPE_UNKNOWN, device, ID(place));
    if (last && blob_holds(last, bytes, size)) {
        strcpy(blob, last);
        return NULL;
    }
    const char *problem = blob_save(bytes, size, blob);
    if (!problem)
        free(table_set(VK_OBJECT_TYPE_UNKNOWN, device, ID(place), duplicate(blob, sizeof(Blob))));
    return problem;
}

void print_hex(FILE *text, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fprintf(text, "%02x", ((const uint8_t *)bytes)[i]);
}
