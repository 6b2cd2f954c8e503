// A test program's main. With no argument it lists its tests; otherwise it runs those that are named.
#pragma once

#include "gpu.h"

// Each case gives two tests, NAME-bug and NAME-twin. Its function says whether the results were right.
typedef struct {
    const char *name;
    bool (*run)(bool bug);
} Case;

// Whether word i of `values` is `expected`, an expression of i, for each i below `count`. Prints the first that is not.
#define WORDS_ARE(values, count, expected)                                                                             \
    ({                                                                                                                 \
        bool right = true;                                                                                             \
        for (uint32_t i = 0; right && i < (count); i++)                                                                \
            if (!(right = ((const uint32_t *)(values))[i] == (uint32_t)(expected)))                                    \
                printf("word %u is %u, not %u\n", i, ((const uint32_t *)(values))[i], (uint32_t)(expected));           \
        right;                                                                                                         \
    })

static inline const char *run_test(const Case *cases, uint32_t count, const char *test)
{
    if (setjmp(skip_test))
        return "Skip";
    for (const Case *one = cases; one < cases + count; one++) {
        size_t length = strlen(one->name);
        if (strncmp(test, one->name, length))
            continue;
        if (!strcmp(test + length, "-bug") || !strcmp(test + length, "-twin"))
            return one->run(test[length + 1] == 'b') ? "Pass" : "Fail";
    }
    printf("there is no test %s\n", test);
    return "Fail";
}

static inline int run_cases(const Case *cases, uint32_t count, int argc, char **argv)
{
    int status = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint32_t i = 0; argc == 1 && i < count; i++)
        printf("%s-bug\n%s-twin\n", cases[i].name, cases[i].name);
    for (int i = 1; i < argc; i++) {
        printf("harness: start %s\n", argv[i]);
        const char *result = run_test(cases, count, argv[i]);
        printf("harness: %s %s\n", result, argv[i]);
        status |= !strcmp(result, "Fail");
    }
    return status;
}

// MAIN({"first", first}, {"second", second})
#define MAIN(...)                                                                                                      \
    int main(int argc, char **argv)                                                                                    \
    {                                                                                                                  \
        const Case cases[] = {__VA_ARGS__};                                                                            \
        return run_cases(cases, COUNT(cases), argc, argv);                                                             \
    }
