/* Writes a core file that holds only what unwinding needs: registers, stacks, and the first page of each module. */
#include "snapshot.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, RED_ZONE = 128, STACK_BYTES = 128 << 10, FIRST_STACK_BYTES = 2 << 20, LARGEST_COPY = 256 << 20 };

typedef struct {
    uintptr_t start, end;
    size_t saved; /* from its start */
} Segment;

static Segment segments[MOST_MAPPINGS + 2 * MOST_THREADS];
static int segment_count;

/* Up to the end of its mapping. After an overflow the pointer lies below the stack. */
static Segment stack_from(const Process *process, uintptr_t pointer, size_t most)
{
    char byte;
    uintptr_t start = (pointer - RED_ZONE) / PAGE * PAGE, limit = start + most;
    while (start < limit && !read_memory(process, start, &byte, 1))
        start += PAGE;
    uintptr_t end = start;
    while (end < limit && read_memory(process, end, &byte, 1))
        end += PAGE;
    return (Segment){start, end, end - start};
}

/* A thread that is in a handler on an alternate stack came from the stack that the kernel's saved context names. */
static uintptr_t interrupted_stack(const Process *process, uintptr_t pointer)
{
    static uintptr_t words[(64 << 10) / sizeof(uintptr_t)];
    ssize_t size = pread(process->memory, words, sizeof words, pointer / 16 * 16);
    for (ssize_t at = 0; at + (ssize_t)sizeof(ucontext_t) <= size; at += sizeof *words) {
        ucontext_t context;
        memcpy(&context, (char *)words + at, sizeof context);
        uintptr_t base = (uintptr_t)context.uc_stack.ss_sp, length = context.uc_stack.ss_size;
        uintptr_t before = interrupted_stack_pointer(&context);
        if (!context.uc_link && length < 1 << 26 && pointer - base < length && before - base >= length && before)
            return before;
    }
    return 0;
}

static int by_address(const void *one, const void *other)
{
    uintptr_t a = ((const Segment *)one)->start, b = ((const Segment *)other)->start;
    return (a > b) - (a < b);
}

static void choose_segments(const Process *process)
{
    segment_count = 0;
    for (const Mapping *each = process->mappings; each < process->mappings + process->mapping_count; each++) {
        size_t saved = !strcmp(each->path, "[vdso]") ? each->end - each->start : !each->offset * PAGE;
        if (*each->path == '/' || !strcmp(each->path, "[vdso]"))
            segments[segment_count++] = (Segment){each->start, each->end, saved};
    }
    for (int i = 0; i < process->thread_count; i++) {
        uintptr_t pointer = stack_pointer(&process->threads[i]), before = interrupted_stack(process, pointer);
        size_t most = i ? STACK_BYTES : FIRST_STACK_BYTES;
        segments[segment_count++] = stack_from(process, pointer, before ? STACK_BYTES : most);
        if (before)
            segments[segment_count++] = stack_from(process, before, most);
    }
    qsort(segments, segment_count, sizeof *segments, by_address);
    int kept = 0;
    for (int i = 0; i < segment_count; i++) { /* mappings may touch, so a stack may have run on into the next one */
        Segment each = segments[i];
        if (i + 1 < segment_count && each.end > segments[i + 1].start)
            each.end = segments[i + 1].start;
        each.saved = each.saved < each.end - each.start ? each.saved : each.end - each.start;
        if (each.end > each.start)
            segments[kept++] = each;
    }
    segment_count = kept;
}

/* A file in /tmp goes with the container, so the core names a copy. */
static const char *lasting_path(const Process *process, const char *path)
{
    static char copy[PATH_MAX];
    struct stat status;
    if (strncmp(path, "/tmp/", 5) || stat(path, &status) || status.st_size > LARGEST_COPY)
        return path;
    int length = snprintf(copy, sizeof copy, "%s/%lx-%lx-%lx", process->folder, (long)status.st_ino,
                          (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    mkdir(copy, 0755);
    snprintf(copy + length, sizeof copy - length, "%s", strrchr(path, '/'));
    int from = open(path, O_RDONLY), to = open(copy, O_WRONLY | O_CREAT | O_EXCL, 0644);
    while (from >= 0 && to >= 0 && sendfile(to, from, NULL, LARGEST_COPY) > 0)
        ;
    close(from);
    close(to);
    return copy;
}

static void add_note(FILE *notes, int type, const void *data, size_t size)
{
    fwrite(&(Elf64_Nhdr){sizeof "CORE", size, type}, sizeof(Elf64_Nhdr), 1, notes);
    fwrite("CORE\0\0\0", 8, 1, notes);
    fwrite(data, 1, size, notes);
    fwrite("\0\0\0", 1, -size % 4, notes);
}

static void add_files(FILE *notes, const Process *process)
{
    const Mapping *end = process->mappings + process->mapping_count;
    char *data;
    size_t size;
    uint64_t head[] = {0, PAGE};
    FILE *list = open_memstream(&data, &size);
    for (const Mapping *each = process->mappings; each < end; each++)
        head[0] += *each->path == '/';
    fwrite(head, sizeof head, 1, list);
    for (const Mapping *each = process->mappings; each < end; each++)
        if (*each->path == '/')
            fwrite((uint64_t[]){each->start, each->end, each->offset / PAGE}, sizeof(uint64_t), 3, list);
    for (const Mapping *each = process->mappings; each < end; each++) {
        if (*each->path == '/')
            fprintf(list, "%s%c", lasting_path(process, each->path), 0);
        if (each->executable && *each->path != '[')
            fprintf(process->notes, "code %lx %lx %s\n", each->start, each->end, each->path);
    }
    fclose(list);
    add_note(notes, NT_FILE, data, size);
    free(data);
}

static size_t make_notes(const Process *process, char **data)
{
    size_t size;
    char vector[4096];
    FILE *notes = open_memstream(data, &size);
    for (int i = 0; i < process->thread_count; i++) {
        struct elf_prstatus status = {.pr_pid = process->threads[i].id};
        memcpy(status.pr_reg, process->threads[i].registers, sizeof status.pr_reg);
        add_note(notes, NT_PRSTATUS, &status, sizeof status);
    }
    add_note(notes, NT_PRPSINFO, &(struct elf_prpsinfo){.pr_pid = process->id}, sizeof(struct elf_prpsinfo));
    add_note(notes, NT_AUXV, vector, read_proc(process->id, "auxv", vector, sizeof vector));
    add_files(notes, process);
    fclose(notes);
    return size;
}

bool write_core(Process *process, const char *path)
{
    FILE *core = fopen(path, "w");
    if (!core)
        return false;
    choose_segments(process);
    char *notes, page[PAGE];
    size_t size = make_notes(process, &notes);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_CORE,
        .e_machine = MACHINE,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1 + segment_count,
    };
    size_t offset = sizeof header + header.e_phnum * sizeof(Elf64_Phdr);
    fwrite(&header, sizeof header, 1, core);
    fwrite(&(Elf64_Phdr){.p_type = PT_NOTE, .p_offset = offset, .p_filesz = size}, sizeof(Elf64_Phdr), 1, core);
    size_t first = offset = (offset + size + PAGE - 1) / PAGE * PAGE;
    for (const Segment *each = segments; each < segments + segment_count; offset += each++->saved) {
        Elf64_Phdr load = {PT_LOAD, PF_R, offset, each->start, 0, each->saved, each->end - each->start, PAGE};
        fwrite(&load, sizeof load, 1, core);
    }
    fwrite(notes, 1, size, core);
    free(notes);
    fseek(core, first, SEEK_SET);
    for (const Segment *each = segments; each < segments + segment_count; each++)
        for (size_t done = 0; done < each->saved; done += PAGE) {
            if (!read_memory(process, each->start + done, page, PAGE))
                memset(page, 0, PAGE);
            fwrite(page, PAGE, 1, core);
        }
    return !fclose(core);
}
