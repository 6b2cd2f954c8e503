/* `snapshot` saves the stacks of a live process as a small core file, NAME.core, and what a core file does not tell as
 * lines of "KEY VALUE" in NAME.txt. It knows nothing of symbols: those are looked up only if the test fails. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/procfs.h>
#include <sys/types.h>
#include <ucontext.h>

enum { MOST_THREADS = 128, MOST_MAPPINGS = 4096 };

typedef struct {
    pid_t id;
    int pending; /* the signal that it was about to get when it was stopped */
    bool traced;
    elf_gregset_t registers;
} Thread;

typedef struct {
    uintptr_t start, end, offset;
    bool executable;
    char *path;
} Mapping;

typedef struct {
    pid_t id;
    const char *folder;
    FILE *notes;
    int memory;
    Thread threads[MOST_THREADS];
    int thread_count;
    Mapping mappings[MOST_MAPPINGS];
    int mapping_count;
} Process;

/* registers.c */
extern const int MACHINE;
uintptr_t stack_pointer(const Thread *thread);
uintptr_t program_counter(const Thread *thread);
uintptr_t interrupted_stack_pointer(const ucontext_t *context);
void take_registers(Thread *thread, const ucontext_t *context);
void return_to_caller(Thread *thread, uintptr_t top_of_stack);

/* process.c */
size_t read_proc(pid_t id, const char *name, char *text, size_t size);
bool read_state(pid_t id, char *state, pid_t *parent, pid_t *session);
bool read_memory(const Process *process, uintptr_t address, void *data, size_t size);
void read_mappings(Process *process);
void stop_threads(Process *process);
void release_threads(const Process *process);

/* core.c */
bool write_core(Process *process, const char *path);
