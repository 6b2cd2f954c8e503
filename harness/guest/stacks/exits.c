/* Part of the preloaded library. A program may use Vulkan in an exit handler or a global's destructor, by when the
 * validation layer would have destroyed its own globals. So that layer's exit handlers are never registered. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int is_in_validation(struct dl_phdr_info *library, size_t size, void *address)
{
    (void)size;
    if (strstr(library->dlpi_name, "/libVkLayer_khronos_validation.so"))
        for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
            if (part->p_type == PT_LOAD && (ElfW(Addr))address - library->dlpi_addr - part->p_vaddr < part->p_memsz)
                return 1;
    return 0;
}

/* Both `atexit` and the destructors of C++ come here. `owner` is an address in the library that calls. */
__attribute__((visibility("default"))) int __cxa_atexit(void (*handler)(void *), void *argument, void *owner)
{
    static __typeof__(__cxa_atexit) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, "__cxa_atexit");
    return owner && dl_iterate_phdr(is_in_validation, owner) ? 0 : next(handler, argument, owner);
}
