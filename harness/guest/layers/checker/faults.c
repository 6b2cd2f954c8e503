/* The handlers of SIGSEGV, for closed pages, and of SIGTRAP, for single steps. Other signals go on to the program. */
#include "memory.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum { CAN_STEP = true, WRITE_FAULT = 2, TRAP_FLAG = 0x100 };

static bool is_write_fault(const ucontext_t *context) { return context->uc_mcontext.gregs[REG_ERR] & WRITE_FAULT; }

static void set_stepping(ucontext_t *context, bool on)
{
    context->uc_mcontext.gregs[REG_EFL] = (context->uc_mcontext.gregs[REG_EFL] & ~TRAP_FLAG) | (on ? TRAP_FLAG : 0);
}
#else
enum { CAN_STEP = false };

/* Where the two cannot be told apart, a write is the guess that raises no false alarm. */
static bool is_write_fault(const ucontext_t *context) { return (void)context, true; }

static void set_stepping(ucontext_t *context, bool on) { (void)context, (void)on; }
#endif

/* A program that sets a handler keeps the layer's, to call or to put back. So each of the program's handlers gets an
 * entry of its own in front of it; with only one, the two would call each other for ever. */
enum { ENTRIES = 8 };
typedef void Handler(int, siginfo_t *, void *);

static struct {
    struct sigaction behind[ENTRIES];
    int used;
} chains[2];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool catching;

static void take(int number);

static void pass_on(struct sigaction *behind, int number, siginfo_t *info, void *context)
{
    struct sigaction action = *behind;
    if (action.sa_handler == SIG_IGN && info->si_code <= 0)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        if (info->si_code <= 0 || number == SIGTRAP) /* a fault comes again by itself */
            raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        behind->sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static bool is_handled(int number, const siginfo_t *info, ucontext_t *context)
{
    if (number == SIGTRAP && info->si_code == TRAP_TRACE) {
        set_stepping(context, false);
        guard_stepped();
        return true;
    }
    if (number != SIGSEGV || info->si_code != SEGV_ACCERR)
        return false;
    if (trace_fault(info->si_addr))
        return true;
    bool can_step = CAN_STEP && !sigismember(&context->uc_sigmask, SIGTRAP);
    Outcome outcome = guard_fault(info->si_addr, is_write_fault(context), can_step);
    if (outcome == STEP) {
        take(SIGTRAP);
        set_stepping(context, true);
    }
    return outcome != NOT_OURS;
}

static void handle(int entry, int number, siginfo_t *info, void *context)
{
    int saved = errno;
    bool handled = is_handled(number, info, context);
    errno = saved;
    if (!handled)
        pass_on(&chains[number == SIGTRAP].behind[entry], number, info, context);
}

#define ENTRY(index) \
    static void entry_##index(int number, siginfo_t *info, void *context) { handle(index, number, info, context); }
ENTRY(0)
ENTRY(1)
ENTRY(2)
ENTRY(3)
ENTRY(4)
ENTRY(5)
ENTRY(6)
ENTRY(7)
static Handler *const entries[ENTRIES] = {entry_0, entry_1, entry_2, entry_3, entry_4, entry_5, entry_6, entry_7};

static bool is_entry(Handler *handler)
{
    for (int i = 0; i < ENTRIES; i++)
        if (handler == entries[i])
            return true;
    return false;
}

static void take(int number)
{
    __auto_type chain = &chains[number == SIGTRAP];
    struct sigaction action;
    pthread_mutex_lock(&lock);
    if (!sigaction(number, NULL, &action) && !is_entry(action.sa_sigaction)) {
        int entry = 0;
        while (entry < MIN(chain->used, ENTRIES - 1) && chain->behind[entry].sa_handler != action.sa_handler)
            entry++;
        chain->used = MAX(chain->used, entry + 1);
        chain->behind[entry] = action;
        action.sa_sigaction = entries[entry];
        action.sa_flags = (action.sa_flags & (SA_NODEFER | SA_ONSTACK | SA_RESTART)) | SA_SIGINFO;
        sigaction(number, &action, NULL);
    }
    pthread_mutex_unlock(&lock);
}

void faults_catch(void)
{
    __atomic_store_n(&catching, true, __ATOMIC_RELAXED);
    take(SIGSEGV);
}

void faults_keep(void)
{
    if (__atomic_load_n(&catching, __ATOMIC_RELAXED))
        take(SIGSEGV);
}
