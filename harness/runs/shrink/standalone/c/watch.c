static volatile int *armed; // shared by the two processes

// From here on a crash, an error of the driver or running out of time is the fault.
static void arm(unsigned seconds)
{
    *armed = status_on_error = 1;
    alarm(seconds);
}

// Runs the case in a child process, to tell how that ends. In gdb, `set follow-fork-mode child`.
static int watch(int (*run)(const char *), const char *wanted)
{
    armed = mmap(NULL, sizeof *armed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = armed == MAP_FAILED ? -1 : fork();
    if (child == 0)
        exit(run(wanted));
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("Cannot run");
        return 2;
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status) == 0 ? 0 : WEXITSTATUS(status) != 2 && *armed ? 1 : 2;
    int number = WTERMSIG(status);
    if (number == SIGALRM)
        puts("It hangs: the time ran out.");
    else
        printf("It died of signal %d (%s)%s.\n", number, strsignal(number), *armed ? "" : " before it had the shader");
    return *armed && number != SIGKILL && number != SIGTERM ? 1 : 2;
}
