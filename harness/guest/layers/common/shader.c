/* Names a module. SHA-256 is written out here, since the layer may not add a library to the program under test. */
#include "layer.h"

#include <math.h>

enum { HEADER_WORDS = 5 };

/* The source's language and extensions; extensions, imports, the memory model, entry points, modes and capabilities. */
static int is_preamble(uint32_t op)
{
    return op == 3 || op == 4 || op == 10 || op == 11 || (op >= 14 && op <= 17) || op == 331;
}

static uint32_t initial[8], rounds[64];

static uint32_t fraction(double root) { return (uint32_t)((root - floor(root)) * 4294967296.0); }

/* FIPS 180-4 defines the constants as the fractions of the square and cube roots of the first primes. */
__attribute__((constructor)) static void make_constants(void)
{
    for (int number = 2, found = 0; found < 64; number++) {
        int divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (found < 8)
            initial[found] = fraction(sqrt(number));
        rounds[found++] = fraction(cbrt(number));
    }
}

static uint32_t rotate(uint32_t x, int bits) { return x >> bits | x << (32 - bits); }

static void absorb(uint32_t state[8], const uint8_t *block)
{
    uint32_t w[64], v[8];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    memcpy(v, state, sizeof v);
    for (int i = 0; i < 64; i++) {
        uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                         ((v[4] & v[5]) ^ (~v[4] & v[6])) + rounds[i] + w[i];
        uint32_t second =
            (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) + ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] += first;
        v[0] = first + second;
    }
    for (int i = 0; i < 8; i++)
        state[i] += v[i];
}

void sha256(const void *bytes, size_t size, char hex[65])
{
    const uint8_t *data = bytes;
    uint32_t state[8];
    uint8_t tail[128] = {0};
    size_t rest = size % 64, padded = rest < 56 ? 64 : 128;
    memcpy(state, initial, sizeof state);
    for (size_t at = 0; at + 64 <= size; at += 64)
        absorb(state, data + at);
    memcpy(tail, data + size - rest, rest);
    tail[rest] = 0x80;
    for (int i = 0; i < 8; i++)
        tail[padded - 1 - i] = (uint64_t)size * 8 >> 8 * i;
    for (size_t at = 0; at < padded; at += 64)
        absorb(state, tail + at);
    for (int i = 0; i < 8; i++)
        sprintf(hex + 8 * i, "%08x", state[i]);
}

Shader *shader_new(const uint32_t *code, size_t size)
{
    Shader *shader = allocate(NULL, sizeof *shader);
    sha256(code, size, shader->sha256);
    size_t at = HEADER_WORDS;
    while (at < size / 4 && code[at] >> 16 && is_preamble(code[at] & 0xffff))
        at += code[at] >> 16;
    if (at < size / 4)
        sha256(code + at, size - 4 * at, shader->body);
    name_source(code, size / 4, shader->name, sizeof shader->name);
    return shader;
}
