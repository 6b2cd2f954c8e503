/* All that depends on the processor. */
#include "snapshot.h"

#include <elf.h>
#include <string.h>
#include <sys/user.h>

#if defined(__x86_64__)
#define AT(name) (__builtin_offsetof(struct user_regs_struct, name) / sizeof(elf_greg_t))

const int MACHINE = EM_X86_64;

uintptr_t stack_pointer(const Thread *thread) { return thread->registers[AT(rsp)]; }

uintptr_t program_counter(const Thread *thread) { return thread->registers[AT(rip)]; }

uintptr_t interrupted_stack_pointer(const ucontext_t *context) { return context->uc_mcontext.gregs[REG_RSP]; }

void take_registers(Thread *thread, const ucontext_t *context)
{
    static const int places[] = {
        [REG_R8] = AT(r8),   [REG_R9] = AT(r9),   [REG_R10] = AT(r10), [REG_R11] = AT(r11), [REG_R12] = AT(r12),
        [REG_R13] = AT(r13), [REG_R14] = AT(r14), [REG_R15] = AT(r15), [REG_RDI] = AT(rdi), [REG_RSI] = AT(rsi),
        [REG_RBP] = AT(rbp), [REG_RBX] = AT(rbx), [REG_RDX] = AT(rdx), [REG_RAX] = AT(rax), [REG_RCX] = AT(rcx),
        [REG_RSP] = AT(rsp), [REG_RIP] = AT(rip),
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        thread->registers[places[i]] = context->uc_mcontext.gregs[i];
}

void return_to_caller(Thread *thread, uintptr_t top_of_stack)
{
    thread->registers[AT(rip)] = top_of_stack - 1;
    thread->registers[AT(rsp)] += sizeof top_of_stack;
}
#elif defined(__aarch64__)
enum { LINK = 30, STACK, COUNTER };

const int MACHINE = EM_AARCH64;

uintptr_t stack_pointer(const Thread *thread) { return thread->registers[STACK]; }

uintptr_t program_counter(const Thread *thread) { return thread->registers[COUNTER]; }

uintptr_t interrupted_stack_pointer(const ucontext_t *context) { return context->uc_mcontext.sp; }

void take_registers(Thread *thread, const ucontext_t *context)
{
    memcpy(thread->registers, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    thread->registers[STACK] = context->uc_mcontext.sp;
    thread->registers[COUNTER] = context->uc_mcontext.pc;
}

void return_to_caller(Thread *thread, uintptr_t top_of_stack)
{
    (void)top_of_stack;
    thread->registers[COUNTER] = thread->registers[LINK] - 4;
}
#else
#error "backtraces need x86-64 or AArch64"
#endif
