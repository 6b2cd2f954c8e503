/* The source file that a module's debug information names. Nothing here trusts the module to be valid. */
#include "layer.h"

enum { HEADER_WORDS = 5, LANGUAGE_SLANG = 11, DEBUG_LINE = 103 };
enum { OP_SOURCE = 3, OP_STRING = 7, OP_LINE = 8, OP_EXT_INST = 12, OP_ENTRY_POINT = 15 };
enum { OP_FUNCTION = 54, OP_FUNCTION_END = 56 };

typedef const uint32_t *Instruction;

static uint32_t opcode(Instruction at) { return *at & 0xffff; }

static uint32_t word(Instruction at, uint32_t index) { return at && index < *at >> 16 ? at[index] : 0; }

#define FROM(at, start) \
    for (Instruction at = start; at && at < end && *at >> 16 && *at >> 16 <= end - at; at += *at >> 16)

/* The first instruction of that kind; if `index` is not 0, the first that has `value` there. */
static Instruction find(Instruction start, Instruction end, uint32_t wanted, uint32_t index, uint32_t value)
{
    FROM(at, start)
        if (opcode(at) == wanted && (!index || word(at, index) == value))
            return at;
    return NULL;
}

/* The OpString of the first line in the first entry point. */
static Instruction file_of_entry(Instruction start, Instruction end)
{
    uint32_t function = word(find(start, end, OP_ENTRY_POINT, 0, 0), 2);
    FROM(at, find(start, end, OP_FUNCTION, 2, function)) {
        if (opcode(at) == OP_FUNCTION_END)
            break;
        if (opcode(at) == OP_LINE)
            return find(start, end, OP_STRING, 1, word(at, 1));
        if (opcode(at) == OP_EXT_INST && word(at, 4) == DEBUG_LINE)
            return find(start, end, OP_STRING, 1, word(find(start, end, OP_EXT_INST, 2, word(at, 5)), 5));
    }
    return NULL;
}

/* Most compilers name the file in the first OpString. Slang starts with the modules that it imports, and their text.
 * Without debug information, that string may be the format of a debugPrintfEXT. */
void name_source(const uint32_t *code, size_t words, char *name, size_t room)
{
    if (words <= HEADER_WORDS)
        return;
    Instruction start = code + HEADER_WORDS, end = code + words;
    bool slang = word(find(start, end, OP_SOURCE, 0, 0), 1) == LANGUAGE_SLANG;
    Instruction string = slang ? file_of_entry(start, end) : find(start, end, OP_STRING, 0, 0);
    if (word(string, 2))
        snprintf(name, room, "%.*s", (int)((*string >> 16) - 2) * 4, (const char *)(string + 2));
    if (strpbrk(name, "%\n"))
        *name = 0;
}
