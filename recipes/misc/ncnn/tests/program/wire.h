// The messages of layers/program.py: 32-bit words, counted strings and blobs, over two pipes.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <mat.h>

// Fills all memory that holds no value: about 61,000 as fp16 and 1e36 as fp32. An element that a
// shader fails to write, or padding that it reads, is then wrong on every run.
constexpr int POISON = 0x7b;

// A tensor in NumPy's order. ncnn packs its first axis, which is w, h or c by its dimensions.
struct Blob
{
    int dims = 0, w = 0, h = 0, d = 0, c = 0, batch = 0;
    int scalar_size = 0;
    int pack = 0; // 0: as Net would pack it
    std::vector<char> data;

    int outer() const { return dims == 1 ? w : dims == 2 ? h : c; }
    int inner() const { return dims == 1 ? 1 : dims == 2 ? w : w * h * d; }
    size_t bytes() const { return dims ? (size_t)batch * outer() * inner() * scalar_size : 0; }

    // Calls visit(offset in data, offset in mat) for every scalar, in bytes.
    template<typename M, typename Visit>
    void walk(const M& mat, Visit visit) const
    {
        const size_t step = dims <= 2 ? inner() : mat.cstep;
        size_t dense = 0;
        for (int b = 0; b < batch; b++)
            for (int o = 0; o < outer(); o++)
                for (int i = 0; i < inner(); i++)
                {
                    const size_t element = b * mat.nstep + o / mat.elempack * step + i;
                    visit(dense++ * scalar_size, (element * mat.elempack + o % mat.elempack) * scalar_size);
                }
    }

    ncnn::Mat to_mat(int elempack) const
    {
        ncnn::Mat mat;
        const size_t elemsize = (size_t)scalar_size * elempack;
        if (dims == 0) return mat;
        if (dims == 1) mat.create(w / elempack, elemsize, elempack, batch);
        if (dims == 2) mat.create(w, h / elempack, elemsize, elempack, batch);
        if (dims == 3) mat.create(w, h, c / elempack, elemsize, elempack, batch);
        if (dims == 4) mat.create(w, h, d, c / elempack, elemsize, elempack, batch);
        memset(mat.data, POISON, ((batch - 1) * mat.nstep + mat.total()) * elemsize);
        if (!data.empty())
            walk(mat, [&](size_t from, size_t to) { memcpy((char*)mat.data + to, &data[from], scalar_size); });
        return mat;
    }

    // `layout` is a Mat or a VkMat, and `memory` its bytes.
    template<typename M>
    static Blob from(const M& layout, const void* memory)
    {
        if (layout.empty()) return {};
        Blob blob{layout.dims, layout.w, layout.h, layout.d, layout.c, layout.n, layout.elembits() / 8, layout.elempack, {}};
        (blob.dims == 1 ? blob.w : blob.dims == 2 ? blob.h : blob.c) *= blob.pack;
        blob.data.resize(blob.bytes());
        blob.walk(layout, [&](size_t to, size_t from) { memcpy(&blob.data[to], (const char*)memory + from, blob.scalar_size); });
        return blob;
    }
};

struct Wire
{
    FILE* in;
    FILE* out;

    bool more() { return ungetc(fgetc(in), in) != EOF; }

    void read(void* into, size_t size)
    {
        if (size && fread(into, size, 1, in) != 1)
        {
            fputs("run-layer: the request is cut short\n", stderr);
            exit(2);
        }
    }

    template<typename T = int>
    T word()
    {
        T value;
        read(&value, sizeof value);
        return value;
    }

    std::string text()
    {
        std::string value(word(), 0);
        read(value.data(), value.size());
        return value;
    }

    Blob blob()
    {
        Blob blob{word(), word(), word(), word(), word(), word(), word(), word(), {}};
        blob.data.resize(blob.bytes());
        read(blob.data.data(), blob.data.size());
        return blob;
    }

    std::vector<Blob> blobs()
    {
        std::vector<Blob> all(word());
        for (Blob& one : all) one = blob();
        return all;
    }

    void put(int value) { fwrite(&value, sizeof value, 1, out); }

    void put(const std::string& value)
    {
        put((int)value.size());
        fwrite(value.data(), 1, value.size(), out);
    }

    void put(const Blob& blob)
    {
        for (int field : {blob.dims, blob.w, blob.h, blob.d, blob.c, blob.batch, blob.scalar_size, blob.pack}) put(field);
        fwrite(blob.data.data(), 1, blob.data.size(), out);
    }
};
