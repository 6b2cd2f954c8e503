/* Preloaded into each test process. It stands in for the default action of the signals of a crash: it has `snapshot`
 * save the stacks, and then lets the signal kill the process. Programs, sanitizers and layers are shown SIG_DFL in its
 * place, so they set, chain and restore their own handlers as they would without it. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static const int FATAL[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
static char program[PATH_MAX], folder[PATH_MAX], channel[PATH_MAX];
static char spare_stack[256 << 10]; /* for the main thread, when its own has overflowed */
static pid_t dying;

static bool is_fatal(int number)
{
    for (size_t i = 0; i < sizeof FATAL / sizeof *FATAL; i++)
        if (FATAL[i] == number)
            return true;
    return false;
}

static int next_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static __typeof__(sigaction) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, "sigaction");
    return next(number, action, old);
}

static char *decimal(char text[static 24], uintptr_t value)
{
    char *at = text + 23;
    for (*at = 0; *--at = '0' + value % 10, value /= 10;)
        ;
    return at;
}

/* Saving takes some milliseconds, in which no other thread may end the process in its own way. */
__attribute__((destructor)) static void wait_if_dying(void)
{
    while (dying && __atomic_load_n(&dying, __ATOMIC_SEQ_CST) == getpid())
        pause();
}

static void save(int number, siginfo_t *info, void *context)
{
    char texts[5][24];
    char *argv[] = {program,
                    "crash",
                    folder,
                    channel,
                    decimal(texts[0], getpid()),
                    decimal(texts[1], syscall(SYS_gettid)),
                    decimal(texts[2], number),
                    decimal(texts[3], (uintptr_t)info),
                    decimal(texts[4], (uintptr_t)context),
                    NULL};
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0); /* Yama lets no child look at its parent otherwise */
    pid_t child = vfork();
    if (!child) {
        syscall(SYS_execve, program, argv, argv + 9);
        syscall(SYS_exit, 127);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        ;
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    if (__atomic_exchange_n(&dying, getpid(), __ATOMIC_SEQ_CST) == getpid())
        wait_if_dying();
    save(number, info, context);
    next_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    dying = 0; /* only the first process of a container outlives its own signal */
}

static void stand_in(int number)
{
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    if (*program && is_fatal(number))
        next_sigaction(number, &action, NULL);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    bool to_default = action && action->sa_handler == SIG_DFL;
    if (next_sigaction(number, action, old))
        return -1;
    if (old && old->sa_sigaction == on_crash)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (to_default)
        stand_in(number);
    return 0;
}

static sighandler_t set_handler(__typeof__(signal) *next, int number, sighandler_t handler)
{
    sighandler_t old = next(number, handler);
    if (old != SIG_ERR && handler == SIG_DFL)
        stand_in(number);
    return (void *)old == (void *)on_crash ? SIG_DFL : old;
}

static __typeof__(signal) *next_signal, *next_strict_signal;

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(next_signal ?: dlsym(RTLD_NEXT, "signal"), number, handler);
}

/* What `signal` is in strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(next_strict_signal ?: dlsym(RTLD_NEXT, "__sysv_signal"), number, handler);
}

/* AddressSanitizer refuses to start behind another library, lest that one define malloc. */
EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

static void keep(char copy[static PATH_MAX], const char *variable)
{
    strncpy(copy, getenv(variable) ?: "", PATH_MAX - 1);
}

__attribute__((constructor)) static void start(void)
{
    next_signal = dlsym(RTLD_NEXT, "signal"); /* now, since a handler may call them and must not call dlsym */
    next_strict_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    keep(program, "HARNESS_SNAPSHOT");
    keep(folder, "HARNESS_STACKS");
    keep(channel, "HARNESS_CHANNEL");
    stack_t stack;
    if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (size_t i = 0; i < sizeof FATAL / sizeof *FATAL; i++) {
        struct sigaction action;
        if (!next_sigaction(FATAL[i], NULL, &action) && action.sa_handler == SIG_DFL)
            stand_in(FATAL[i]);
    }
}
