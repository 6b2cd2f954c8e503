#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int *volatile nowhere;
static void (*volatile nothing)(void);
static sigjmp_buf back;

static void store_nowhere(void) { *nowhere = 1; }
static void call_nothing(void) { nothing(); }
static int recurse(int depth) { return nowhere ? 0 : recurse(depth + 1) + 1; }
static void *crashing_worker(void *unused) { return store_nowhere(), unused; }
static void recover(int number) { siglongjmp(back, number); }

static void *spinning_worker(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (!nowhere)
        ;
    return unused;
}

static void wait_for(void *(*worker)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
}

static void give_up(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

int main(int count, char **words)
{
    const char *what = words[count - 1];
    if (!strcmp(what, "store"))
        store_nowhere();
    if (!strcmp(what, "call"))
        call_nothing();
    if (!strcmp(what, "overflow"))
        recurse(0);
    if (!strcmp(what, "abort"))
        abort();
    if (!strcmp(what, "worker"))
        wait_for(crashing_worker);
    if (!strcmp(what, "hang"))
        wait_for(spinning_worker);
    if (!strcmp(what, "handler")) {
        sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK | SA_NODEFER}, NULL);
        store_nowhere();
    }
    if (!strcmp(what, "recovers")) {
        if (signal(SIGSEGV, recover) != SIG_DFL)
            return 9;
        if (!sigsetjmp(back, 1))
            store_nowhere();
    }
    return 0;
}
