/* Looks at another process, through /proc and ptrace. */
#include "snapshot.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

size_t read_proc(pid_t id, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", id, name);
    FILE *file = fopen(path, "r");
    size_t length = file ? fread(text, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    text[length] = 0;
    return length;
}

bool read_state(pid_t id, char *state, pid_t *parent, pid_t *session)
{
    char text[512];
    read_proc(id, "stat", text, sizeof text);
    const char *after_name = strrchr(text, ')');
    return after_name && sscanf(after_name, ") %c %d %*d %d", state, parent, session) == 3;
}

bool read_memory(const Process *process, uintptr_t address, void *data, size_t size)
{
    return pread(process->memory, data, size, address) == (ssize_t)size;
}

/* Those of programs and libraries, and any other code. */
void read_mappings(Process *process)
{
    char path[64], *line = NULL, rights[5], magic[SELFMAG];
    const char *module = "";
    size_t size;
    snprintf(path, sizeof path, "/proc/%d/maps", process->id);
    FILE *file = fopen(path, "r");
    while (file && getline(&line, &size, file) > 0) {
        Mapping mapping;
        int at = 0;
        line[strcspn(line, "\n")] = 0;
        if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNxPTR " %*s %*s %n", &mapping.start, &mapping.end, rights,
                   &mapping.offset, &at) < 4)
            continue;
        mapping.executable = rights[2] == 'x';
        const char *name = line + at;
        bool may_start = !mapping.offset && rights[3] == 'p' && *name == '/' && strncmp(name, "/dev/", 5);
        bool starts =
            may_start && read_memory(process, mapping.start, magic, SELFMAG) && !memcmp(magic, ELFMAG, SELFMAG);
        bool in_module = starts || (*module && !strcmp(name, module));
        if (!(in_module || mapping.executable) || process->mapping_count == MOST_MAPPINGS)
            continue;
        mapping.path = strdup(in_module || *name == '[' ? name : "");
        module = starts ? mapping.path : module;
        process->mappings[process->mapping_count++] = mapping;
    }
    free(line);
    if (file)
        fclose(file);
}

static bool stop(Thread *thread)
{
    int status;
    if (ptrace(PTRACE_SEIZE, thread->id, 0, 0) || ptrace(PTRACE_INTERRUPT, thread->id, 0, 0))
        return false;
    if (waitpid(thread->id, &status, __WALL) < 0 || !WIFSTOPPED(status))
        return errno = ESRCH, false;
    thread->traced = true;
    thread->pending = status >> 16 ? 0 : WSTOPSIG(status);
    return !ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS,
                   &(struct iovec){thread->registers, sizeof(elf_gregset_t)});
}

static void note_thread(const Process *process, pid_t id)
{
    char name[32], state = '?';
    pid_t unused;
    read_state(id, &state, &unused, &unused);
    read_proc(id, "comm", name, sizeof name);
    fprintf(process->notes, "thread %d %c %.*s\n", id, state, (int)strcspn(name, "\n"), name);
}

/* A thread that the process has already is the one that crashed, whose registers are known. */
void stop_threads(Process *process)
{
    char path[64];
    pid_t known = process->thread_count ? process->threads[0].id : 0;
    if (known)
        note_thread(process, known);
    snprintf(path, sizeof path, "/proc/%d/task", process->id);
    DIR *tasks = opendir(path);
    for (struct dirent *task; tasks && process->thread_count < MOST_THREADS && (task = readdir(tasks));) {
        Thread *thread = &process->threads[process->thread_count];
        *thread = (Thread){.id = atoi(task->d_name)};
        if (!thread->id || thread->id == known)
            continue;
        note_thread(process, thread->id);
        if (stop(thread))
            process->thread_count++;
        else if (errno != ESRCH)
            fprintf(process->notes, "refused %m\n");
    }
    if (tasks)
        closedir(tasks);
}

void release_threads(const Process *process)
{
    for (const Thread *thread = process->threads; thread < process->threads + process->thread_count; thread++)
        if (thread->traced)
            ptrace(PTRACE_DETACH, thread->id, 0, (long)thread->pending);
}
