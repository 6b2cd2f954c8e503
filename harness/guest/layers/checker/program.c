/* Gets a module instrumented, by a process that runs guest/instrument, or from the folder of earlier results. */
#include "checker.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_WORDS = 6, WIDEST_GRANULE = 4 };

/* SPIR-V's execution model for each bit of VkShaderStageFlagBits, as far as the mesh stage. */
static const int MODELS[] = {0, 1, 2, 3, 4, 5, 5364, 5365};

/* Programs last as long as the process, since a later device may be given the same module. */
static const char BY_FILE;

static const void *map_file(const char *folder, const char *name, const char *ending, size_t *size)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s%s", folder, name, ending);
    int file = folder ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    void *data =
        fstat(file, &status) ? MAP_FAILED : mmap(NULL, *size = status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return data == MAP_FAILED ? NULL : data;
}

/* A file that a crash of the machine has cut short is as good as none. Its first word is its size. */
static const uint32_t *map_packed(const char *folder, const char *name, size_t *size)
{
    const uint32_t *packed = map_file(folder, name, "", size);
    if (!packed || (*size > HEAD_WORDS * sizeof *packed && packed[0] == *size))
        return packed;
    munmap((void *)packed, *size);
    return NULL;
}

static void run_instrumenter(const void *code, size_t size, const char *const arguments[5])
{
    char *script;
    if (asprintf(&script, "exec %s \"$@\"", getenv("HARNESS_INSTRUMENTER")) < 0)
        abort();
    const char *argv[] = {"sh",         "-c",         script,       "sh",         arguments[0],
                          arguments[1], arguments[2], arguments[3], arguments[4], NULL};
    int input = memfd_create("module", MFD_CLOEXEC);
    if (pwrite(input, code, size, 0) == (ssize_t)size)
        run_shell(argv, input);
    close(input);
    free(script);
}

static Program *unpack(const uint32_t *data)
{
    Program *program = allocate(NULL, sizeof *program);
    memcpy(&program->words, data + 1, (HEAD_WORDS - 1) * sizeof *data);
    program->code = data + HEAD_WORDS;
    program->sites = (const Site *)(program->code + program->words);
    program->variables = (const Variable *)(program->sites + program->site_count);
    program->announcements = (const Announcement *)(program->variables + program->variable_count);
    program->texts = (const char *)(program->announcements + program->announcement_count);
    program->reported = allocate(NULL, program->site_count * sizeof *program->reported);
    program->granules[0] = program->granules[1] = WIDEST_GRANULE;
    for (const Site *site = program->sites; site < program->sites + program->site_count; site++) {
        program->followed |= site->kind == END;
        program->alike_in_order |= site->kind == START && site->base;
        const Variable *variable = is_access(site) ? &program->variables[site->variable] : NULL;
        if (variable && variable->written) {
            uint32_t *granule = &program->granules[variable->space == SHARED];
            *granule = MIN(*granule, (uint32_t)__builtin_ctz(site->size));
        }
    }
    return program;
}

/* NULL if the module cannot be instrumented. Where the harness has it with debug information, that one is taken. */
Program *program_for(Device *device, const Shader *shader, const uint32_t *code, size_t size,
                     VkShaderStageFlagBits stage, const char *entry, bool robust, const char *demands)
{
    const char *folder = getenv("HARNESS_INSTRUMENTED"), *variation = getenv("HARNESS_VARIATION") ?: "";
    if (!folder || !getenv("HARNESS_INSTRUMENTER") || __builtin_ctz(stage) >= (int)COUNT(MODELS))
        return NULL;
    size_t twin_size = 0, packed_size;
    const void *twin = map_file(getenv("HARNESS_DEBUG_MODULES"), shader->sha256, ".spv", &twin_size);
    char twin_hash[65], file[65], model[8], checks[256], path[PATH_MAX], *identity;
    sha256(twin ?: "", twin_size, twin_hash);
    snprintf(model, sizeof model, "%d", MODELS[__builtin_ctz(stage)]);
    snprintf(checks, sizeof checks, "%s%s%s", getenv("HARNESS_CHECKS") ?: "", robust ? ",robust" : "", demands);
    if (asprintf(&identity, "%s %s %s %s %s %s", shader->sha256, twin_hash, model, checks, variation, entry) < 0)
        abort();
    sha256(identity, strlen(identity), file);
    free(identity);
    uint64_t number;
    sscanf(file, "%16" SCNx64, &number);
    Program *program = table_get(VK_OBJECT_TYPE_UNKNOWN, &BY_FILE, number ^ trace_address(device->own->trace));
    const uint32_t *packed = program ? NULL : map_packed(folder, file, &packed_size);
    if (!program && !packed) {
        snprintf(path, sizeof path, "%s/%s", folder, file);
        run_instrumenter(twin ?: code, twin ? twin_size : size,
                         (const char *[]){path, model, entry, checks, variation});
        packed = map_packed(folder, file, &packed_size);
    }
    if (twin)
        munmap((void *)twin, twin_size);
    if (packed) {
        uint32_t *own = duplicate(packed, packed_size);
        uint64_t address = trace_address(device->own->trace);
        munmap((void *)packed, packed_size);
        program = unpack(own);
        if (program->patch) { /* two constants of four words each */
            own[HEAD_WORDS + program->patch] = address;
            own[HEAD_WORDS + program->patch + 4] = address >> 32;
        }
        program->shader = shader;
        program->stage = __builtin_ctz(stage);
        program->robust = robust;
        strcpy(program->file, file);
        table_set(VK_OBJECT_TYPE_UNKNOWN, &BY_FILE, number ^ address, program);
    }
    return program;
}
