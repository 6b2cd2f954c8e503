#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
