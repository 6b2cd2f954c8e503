/* Starts the helpers of a layer. */
#include "layer.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program's own variables stay behind: they may preload a sanitizer, or steer Python. */
void run_shell(const char *const argv[], int input)
{
    char *environment[] = {"PATH=/usr/bin:/bin", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    pid_t shell;
    if (!posix_spawn(&shell, "/bin/sh", &actions, NULL, (char **)argv, environment))
        while (waitpid(shell, NULL, 0) < 0 && errno == EINTR)
            ;
    posix_spawn_file_actions_destroy(&actions);
}
