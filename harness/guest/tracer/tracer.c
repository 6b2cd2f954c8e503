/* Preloaded into a build, to note which of its steps reads and writes which file.
 *
 * A step is a command that make or ninja starts, with all that it starts in turn. A record is
 * "KIND STEP PID PATH\0", and is appended in one write. No descriptor stays open, and nothing is allocated. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LOG "/port/trace/log"
#define VARIABLE "HARNESS_STEP="
#define WIDTH 16
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { BEGAN = 'B', READ = 'R', LINKED = 'L', WROTE = 'W', FAILED = 'F' };

static char step[WIDTH + 1];
static int is_linker;

static int starts(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static void record(int kind, const char *path)
{
    char text[PATH_MAX + 64];
    int length = snprintf(text, sizeof text, "%c %s %d %s", kind, step, getpid(), path);
    int log = syscall(SYS_openat, AT_FDCWD, LOG, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log >= 0) {
        syscall(SYS_write, log, text, length + 1);
        syscall(SYS_close, log);
    }
}

/* The kernel gives the path, so that no link or ".." makes two names of one file. */
static void note_open(int kind, int file)
{
    char link[32], path[PATH_MAX];
    struct stat status;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, sizeof path - 1);
    path[length < 0 ? 0 : length] = 0;
    if (!starts(path, "/construction/") && !starts(path, "/port/spirv/") && !starts(path, "/tmp/"))
        return;
    if (fstat(file, &status) || !S_ISREG(status.st_mode))
        return;
    const char *suffix = strstr(strrchr(path, '/'), ".so");
    int is_library = suffix && (!suffix[3] || suffix[3] == '.');
    record(kind == READ && is_linker && is_library ? LINKED : kind, path);
}

static void note_path(int kind, int folder, const char *path, int flags)
{
    int error = errno, file = *step ? syscall(SYS_openat, folder, path, O_PATH | O_CLOEXEC | flags) : -1;
    if (file >= 0) {
        note_open(kind, file);
        syscall(SYS_close, file);
    }
    errno = error;
}

static int opened(int file, int flags)
{
    int error = errno;
    if (file >= 0 && *step && !(flags & (O_DIRECTORY | O_PATH))) {
        int writes = (flags & O_ACCMODE) != O_RDONLY;
        /* A file that is changed in place goes on depending on what it held. */
        if (!writes || (flags & O_APPEND) || ((flags & O_ACCMODE) == O_RDWR && !(flags & (O_TRUNC | O_EXCL))))
            note_open(READ, file);
        if (writes)
            note_open(WROTE, file);
    }
    errno = error;
    return file;
}

static FILE *streamed(FILE *stream, const char *mode)
{
    int flags = *mode == 'w' ? O_WRONLY : *mode == 'a' ? O_WRONLY | O_APPEND : strchr(mode, '+') ? O_RDWR : O_RDONLY;
    if (stream)
        opened(fileno(stream), flags);
    return stream;
}

#define LIST(...) __VA_ARGS__
#define OPEN(name, parameters, arguments) \
    int name(parameters, int flags, ...) \
    { \
        va_list more; \
        va_start(more, flags); \
        int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, int) : 0; \
        va_end(more); \
        return opened(REAL(name)(arguments, flags, mode), flags); \
    }
#define WRAP(type, name, parameters, arguments, note, how) \
    type name parameters { return note(REAL(name) arguments, how); }
/* A file under a new name is one that was read and written. */
#define MOVE(name, parameters, arguments, old_folder, new_folder) \
    int name parameters \
    { \
        note_path(READ, old_folder, old, 0); \
        int result = REAL(name) arguments; \
        if (!result) \
            note_path(WROTE, new_folder, new, O_NOFOLLOW); \
        return result; \
    }

// clang-format off
OPEN(open, const char *path, path)
OPEN(open64, const char *path, path)
OPEN(openat, LIST(int folder, const char *path), LIST(folder, path))
OPEN(openat64, LIST(int folder, const char *path), LIST(folder, path))
WRAP(int, __open_2, (const char *path, int flags), (path, flags), opened, flags)
WRAP(int, __open64_2, (const char *path, int flags), (path, flags), opened, flags)
WRAP(int, __openat_2, (int folder, const char *path, int flags), (folder, path, flags), opened, flags)
WRAP(int, __openat64_2, (int folder, const char *path, int flags), (folder, path, flags), opened, flags)
WRAP(int, creat, (const char *path, mode_t mode), (path, mode), opened, O_WRONLY)
WRAP(int, creat64, (const char *path, mode_t mode), (path, mode), opened, O_WRONLY)
WRAP(FILE *, fopen, (const char *path, const char *mode), (path, mode), streamed, mode)
WRAP(FILE *, fopen64, (const char *path, const char *mode), (path, mode), streamed, mode)
WRAP(FILE *, freopen, (const char *path, const char *mode, FILE *old), (path, mode, old), streamed, mode)
WRAP(FILE *, freopen64, (const char *path, const char *mode, FILE *old), (path, mode, old), streamed, mode)
MOVE(rename, (const char *old, const char *new), (old, new), AT_FDCWD, AT_FDCWD)
MOVE(link, (const char *old, const char *new), (old, new), AT_FDCWD, AT_FDCWD)
MOVE(renameat, (int from, const char *old, int to, const char *new), (from, old, to, new), from, to)
MOVE(renameat2, (int from, const char *old, int to, const char *new, unsigned how), (from, old, to, new, how), from, to)
MOVE(linkat, (int from, const char *old, int to, const char *new, int how), (from, old, to, new, how), from, to)
// clang-format on

static int note_loaded(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!starts(object->dlpi_name, "/lib") && !starts(object->dlpi_name, "/usr/"))
        note_path(READ, AT_FDCWD, *object->dlpi_name ? object->dlpi_name : "/proc/self/exe", 0);
    return 0;
}

static void end(int status, void *unused)
{
    dl_iterate_phdr(note_loaded, unused); /* again, for what dlopen has added */
    if (status)
        record(FAILED, "");
}

static int is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names))
        names++;
    return *names != NULL;
}

/* The variable is changed where it lies, since a shell brings a setenv of its own that does not work yet. */
__attribute__((constructor)) static void begin(void)
{
    char **entry = environ;
    while (entry && *entry && !(starts(*entry, VARIABLE) && strlen(*entry) == strlen(VARIABLE) + WIDTH))
        entry++;
    if (!entry || !*entry)
        return;
    int error = errno;
    char *value = *entry + strlen(VARIABLE);
    if (*value == '-') {
        struct timespec now;
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
        snprintf(value, WIDTH + 1, "%08x%08x", (unsigned)getpid(), (unsigned)now.tv_nsec);
    }
    const char *name = program_invocation_short_name, *dash = strrchr(name, '-');
    int is_make = is_one_of(name, (const char *const[]){"make", "gmake", NULL});
    int is_ninja = is_one_of(name, (const char *const[]){"ninja", "ninja-build", NULL});
    is_linker = is_one_of(dash ? dash + 1 : name,
                          (const char *const[]){"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold", NULL});
    strcpy(step, is_make ? "make" : is_ninja ? "ninja" : value);
    if (is_make || is_ninja) {
        record(BEGAN, value); /* with the step that has started it */
        *value = '-';
    }
    dl_iterate_phdr(note_loaded, NULL);
    on_exit(end, NULL);
    errno = error;
}
