/* Preloaded into each test process of a sanitized flavor. A report goes to standard error, which a test runner may
 * capture and lose, and the test may pass over the exit status of its child. So each report is also saved in a file,
 * and named on the test's channel. The sanitizers' libraries call these functions in place of their own. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static char text[64 << 10], channel[256];
static size_t length;
static bool program_is_sanitized;

/* The system is called directly: a sanitizer's own versions of these functions must not run during its report. */
static void append_to(const char *path, int flags, const char *data, size_t size)
{
    long file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | flags, 0644);
    if (file >= 0) {
        syscall(SYS_write, file, data, size);
        syscall(SYS_close, file);
    }
}

EXPORT void __sanitizer_on_print(const char *piece)
{
    while (*piece && length < sizeof text - 1024)
        text[length++] = *piece++;
}

EXPORT void __sanitizer_report_error_summary(const char *summary)
{
    char name[64], line[256];
    size_t start = length;
    text[length++] = '\n';
    while (*summary && length < sizeof text - 1)
        text[length++] = *summary++;
    text[length++] = '\n';
    syscall(SYS_write, 2, text + start + 1, length - start - 1);
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    snprintf(name, sizeof name, "%012ld%09ld-%ld", (long)now.tv_sec, now.tv_nsec, syscall(SYS_getpid));
    snprintf(line, sizeof line, REPORTS "/%s", name);
    append_to(line, O_CREAT, text, length);
    length = 0;
    const char *event = "\x1e{\"event\": \"Noted\", \"check\": \"" CHECK "\", \"note\": \"%s\"}\n";
    if (*channel)
        append_to(channel, 0, line, snprintf(line, sizeof line, event, name));
}

/* A shell, ctest or Python is not the project's, and frees little before it ends. */
EXPORT int __lsan_is_turned_off(void)
{
    return !program_is_sanitized;
}

EXPORT const char *__lsan_default_suppressions(void)
{
    return LEAKS;
}

/* Once a driver is unloaded, what its variables hold looks lost, and no frame tells whose it was. */
EXPORT int dlclose(void *handle)
{
    static const char *const KEPT[] = {"libvulkan", "swiftshader", "/opt/driver/", "libVkLayer_khronos"};
    struct link_map *library;
    if (!dlinfo(handle, RTLD_DI_LINKMAP, &library))
        for (size_t i = 0; i < sizeof KEPT / sizeof *KEPT; i++)
            if (strstr(library->l_name, KEPT[i]))
                return 0;
    return ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(handle);
}

static bool needs_asan(const struct link_map *program)
{
    const char *names = NULL;
    for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag; entry++)
        if (entry->d_tag == DT_STRTAB)
            names = (const char *)entry->d_un.d_ptr;
    for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag; entry++)
        if (entry->d_tag == DT_NEEDED && strstr(names + entry->d_un.d_val, "asan"))
            return true;
    return false;
}

__attribute__((constructor)) static void start(void)
{
    const char *given = getenv("HARNESS_CHANNEL");
    snprintf(channel, sizeof channel, "%s", given ? given : "");
    program_is_sanitized = needs_asan(_r_debug.r_map);
}
