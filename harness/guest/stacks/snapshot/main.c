/* snapshot crash FOLDER CHANNEL PID TID SIGNAL INFO CONTEXT   one process, for its own handler
 * snapshot hang FOLDER PID                                    that process and all below it; they then run on
 * snapshot limit FOLDER SECONDS COMMAND...                    runs the command, and ends it as a hang after that time
 *
 * Each snapshot is announced as the event `Snapshot` of guest/protocol/stacks.py: a crash's on the channel, and a
 * hang's on standard output. */
#include "snapshot.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_FILES = 2000, MOST_PROCESSES = 4096, MOST_SAVED = 12, SECONDS_FOR_ONE = 20 };

typedef struct {
    pid_t thread;
    int number;
    uintptr_t info, context; /* in the process */
} Crash;

static bool is_full(const char *folder)
{
    int count = 0;
    DIR *files = opendir(folder);
    while (files && readdir(files))
        count++;
    return !files || closedir(files) || count > MOST_FILES;
}

static void note_command(const Process *process)
{
    char text[400];
    size_t length = read_proc(process->id, "cmdline", text, sizeof text);
    fprintf(process->notes, "program %.*s\n", (int)strcspn(text, "\n"), text);
    for (size_t i = 0; i < length; i++)
        text[i] = (unsigned char)text[i] < ' ' ? ' ' : text[i];
    fprintf(process->notes, "command %s\n", text);
}

static void take_crashed_thread(Process *process, const Crash *crash)
{
    ucontext_t context = {0};
    siginfo_t info;
    if (read_memory(process, crash->info, &info, sizeof info) && info.si_code > 0 && info.si_code != SI_KERNEL)
        fprintf(process->notes, "address 0x%lx\n", (uintptr_t)info.si_addr);
    size_t size = __builtin_offsetof(ucontext_t, uc_mcontext) + sizeof context.uc_mcontext;
    if (read_memory(process, crash->context, &context, size)) {
        process->threads[process->thread_count++].id = crash->thread;
        take_registers(process->threads, &context);
    }
}

/* After a call through a bad pointer there is no frame to unwind, but the caller's address is at hand. */
static void undo_wild_call(Process *process)
{
    uintptr_t counter = program_counter(process->threads), top;
    for (const Mapping *each = process->mappings; each < process->mappings + process->mapping_count; each++)
        if (each->executable && each->start <= counter && counter < each->end)
            return;
    if (read_memory(process, stack_pointer(process->threads), &top, sizeof top)) {
        fprintf(process->notes, "called 0x%lx\n", counter);
        return_to_caller(process->threads, top);
    }
}

static void save(const char *folder, pid_t id, const Crash *crash, bool has_children, int channel)
{
    static Process process;
    char name[64], path[PATH_MAX];
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(name, sizeof name, "%012ld%09ld-%d", (long)now.tv_sec, now.tv_nsec, id);
    snprintf(path, sizeof path, "%s/%s.txt", folder, name);
    process = (Process){.id = id, .folder = folder, .notes = is_full(folder) ? NULL : fopen(path, "w")};
    if (!process.notes)
        return;
    alarm(SECONDS_FOR_ONE); /* a thread that cannot be stopped must not hold up the test's end */
    note_command(&process);
    fprintf(process.notes, "signal %d\nchildren %d\n", crash ? crash->number : 0, has_children);
    snprintf(path, sizeof path, "/proc/%d/mem", id);
    if ((process.memory = open(path, O_RDONLY)) < 0) {
        fprintf(process.notes, "refused %m\n");
    } else {
        if (crash)
            take_crashed_thread(&process, crash);
        stop_threads(&process);
        read_mappings(&process);
        if (crash && process.threads[0].id == crash->thread)
            undo_wild_call(&process);
        snprintf(path, sizeof path, "%s/%s.core", folder, name);
        if (process.thread_count && !write_core(&process, path))
            fprintf(process.notes, "unwritten %m\n");
        release_threads(&process);
        close(process.memory);
    }
    alarm(0);
    fclose(process.notes);
    dprintf(channel, "\x1e{\"event\": \"Snapshot\", \"name\": \"%s\"}\n", name);
}

/* The youngest first, since their elders mostly wait for them. An orphan belongs by its session. */
static void save_family(const char *folder, pid_t top, int channel)
{
    static struct {
        pid_t id, parent, session;
        bool taken, has_children;
    } all[MOST_PROCESSES], *family[MOST_PROCESSES];
    int count = 0, members = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && count < MOST_PROCESSES && (entry = readdir(processes));) {
        char state;
        all[count].id = atoi(entry->d_name);
        if (all[count].id && read_state(all[count].id, &state, &all[count].parent, &all[count].session) && state != 'Z')
            count++;
    }
    for (int i = 0; i < count; i++)
        if ((all[i].taken = all[i].id == top || all[i].session == top))
            family[members++] = &all[i];
    for (int member = 0; member < members; member++)
        for (int i = 0; i < count; i++)
            if (all[i].parent == family[member]->id) {
                family[member]->has_children = true;
                if (!all[i].taken)
                    (family[members++] = &all[i])->taken = true;
            }
    for (int elders = 0, saved = 0; elders < 2; elders++)
        for (int member = members - 1; member >= 0 && saved < MOST_SAVED; member--)
            if (family[member]->has_children == elders)
                saved++, save(folder, family[member]->id, NULL, elders, channel);
}

/* It is the parent, since Yama lets only an ancestor look. The file `late` says that the time ran out. */
static int run_with_limit(const char *folder, double seconds, char **command)
{
    sigset_t ended, held, before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigfillset(&held); /* a script may signal its whole process group, as with `kill 0` */
    sigdelset(&held, SIGALRM);
    sigprocmask(SIG_BLOCK, &held, &before);
    pid_t child = fork();
    if (!child) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(*command, command);
    }
    if (child <= 0)
        return perror(*command), 127;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double end = now.tv_sec + now.tv_nsec / 1e9 + seconds;
    for (int status; seconds > 0; seconds = end - now.tv_sec - now.tv_nsec / 1e9) {
        sigtimedwait(&ended, NULL, &(struct timespec){seconds, (seconds - (time_t)seconds) * 1e9});
        if (waitpid(child, &status, WNOHANG) == child)
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
    close(openat(open(folder, O_PATH), "late", O_WRONLY | O_CREAT, 0644));
    save_family(folder, child, -1);
    kill(child, SIGKILL);
    return 128 + SIGKILL;
}

int main(int count, char **words)
{
    if (count == 9 && !strcmp(words[1], "crash")) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(SIGALRM, SIG_DFL);
        Crash crash = {atoi(words[5]), atoi(words[6]), strtoul(words[7], NULL, 10), strtoul(words[8], NULL, 10)};
        save(words[2], atoi(words[4]), &crash, false, open(words[3], O_WRONLY | O_APPEND | O_NOCTTY));
    } else if (count == 4 && !strcmp(words[1], "hang")) {
        save_family(words[2], atoi(words[3]), STDOUT_FILENO);
    } else if (count > 4 && !strcmp(words[1], "limit")) {
        return run_with_limit(words[2], atof(words[3]), words + 4);
    } else {
        return 2;
    }
    return 0;
}
