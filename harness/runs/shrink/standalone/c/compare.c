// Each of these gives element `i` as a shader sees it.
#define LOAD(type, data, i) (*(type *)memcpy(&(type){0}, (const char *)(data) + (i) * sizeof(type), sizeof(type)))

static long double as_int8(const void *data, size_t i) { return LOAD(int8_t, data, i); }

static long double as_int16(const void *data, size_t i) { return LOAD(int16_t, data, i); }

static long double as_int32(const void *data, size_t i) { return LOAD(int32_t, data, i); }

static long double as_int64(const void *data, size_t i) { return LOAD(int64_t, data, i); }

static long double as_uint8(const void *data, size_t i) { return LOAD(uint8_t, data, i); }

static long double as_uint16(const void *data, size_t i) { return LOAD(uint16_t, data, i); }

static long double as_uint32(const void *data, size_t i) { return LOAD(uint32_t, data, i); }

static long double as_uint64(const void *data, size_t i) { return LOAD(uint64_t, data, i); }

static long double as_float32(const void *data, size_t i) { return LOAD(float, data, i); }

static long double as_float64(const void *data, size_t i) { return LOAD(double, data, i); }

static long double as_unorm8(const void *data, size_t i) { return as_uint8(data, i) / 255; }

static long double as_unorm16(const void *data, size_t i) { return as_uint16(data, i) / 65535; }

static long double as_snorm8(const void *data, size_t i) { return fmaxl(as_int8(data, i) / 127, -1); }

static long double as_snorm16(const void *data, size_t i) { return fmaxl(as_int16(data, i) / 32767, -1); }

static long double as_rgb10_a2ui(const void *data, size_t i)
{
    return LOAD(uint32_t, data, i / 4) >> i % 4 * 10 & 1023;
}

static long double as_rgb10_a2(const void *data, size_t i) { return as_rgb10_a2ui(data, i) / (i % 4 == 3 ? 3 : 1023); }

static long double as_float16(const void *data, size_t i)
{
    int bits = LOAD(uint16_t, data, i), exponent = bits >> 10 & 31, fraction = bits & 1023;
    long double size = exponent ? ldexpl(1024 + fraction, exponent - 25) : ldexpl(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static long double as_r11f_g11f_b10f(const void *data, size_t i)
{
    uint32_t bits = LOAD(uint32_t, data, i / 3) >> i % 3 * 11 & 2047;
    return as_float16(&(uint16_t){(uint16_t)(bits << (i % 3 == 2 ? 5 : 4))}, 0);
}

typedef struct {
    const char *name;
    long double (*read)(const void *data, size_t i);
    const void *expected;
    size_t count;
    int digits; // that it takes to print an element
    // An element may be off by absolute + relative * |expected| + ulps * (the gap to the next number).
    double absolute, relative, ulps;
    double epsilon, least_gap; // the gap at 1, and that at 0
} Output;

// Returns 1 if any element differs by more than is allowed.
static int compare(const void *data, Output output)
{
    size_t wrong = 0;
    for (size_t i = 0; i < output.count; i++) {
        long double got = output.read(data, i), expected = output.read(output.expected, i);
        if (got == expected || (isnan(got) && isnan(expected)))
            continue;
        long double gap = fmaxl(output.epsilon * exp2l(logbl(expected)), output.least_gap);
        long double allowed = output.absolute + output.relative * fabsl(expected) + output.ulps * gap;
        if (isfinite(expected) && fabsl(got - expected) <= allowed)
            continue;
        if (wrong++ < 20)
            printf("%s[%zu]: expected %.*Lg, got %.*Lg (off by %.3Lg, allowed %.3Lg)\n", output.name, i, output.digits,
                   expected, output.digits, got, fabsl(got - expected), isfinite(expected) ? allowed : 0);
    }
    printf("%s: %zu of %zu elements differ\n", output.name, wrong, output.count);
    return wrong > 0;
}
