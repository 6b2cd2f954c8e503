// A layer that ncnn does not have, (x + sqrt(x * x + curvature)) / 2, written as a user of the package would.
#pragma once

#include <cmath>
#include <fstream>
#include <iterator>
#include <memory>

#include <layer.h>

class SquarePlus : public ncnn::Layer
{
public:
    SquarePlus()
    {
        one_blob_only = support_inplace = support_vulkan = support_vulkan_packing = true;
    }

    int load_param(const ncnn::ParamDict& pd) override
    {
        curvature = pd.get(0, 4.f);
        return 0;
    }

    int create_pipeline(const ncnn::Option& opt) override
    {
        if (!opt.use_vulkan_compute) return 0;

        std::ifstream file(CUSTOM_SHADER);
        const std::string source(std::istreambuf_iterator<char>(file), {});
        std::vector<uint32_t> spirv;
        if (ncnn::compile_spirv_module(source.data(), source.size(), opt, spirv) != 0) return -1;

        std::vector<ncnn::vk_specialization_type> specializations(1);
        specializations[0].f = curvature;
        pipeline = std::make_unique<ncnn::Pipeline>(vkdev);
        pipeline->set_local_size_xyz(64, 1, 1);
        return pipeline->create(spirv.data(), spirv.size() * sizeof(uint32_t), specializations);
    }

    int forward_inplace(ncnn::Mat& blob, const ncnn::Option&) const override
    {
        for (int q = 0; q < blob.c; q++)
        {
            float* x = blob.channel(q);
            for (int i = 0; i < blob.w * blob.h * blob.d; i++)
                x[i] = (x[i] + std::sqrt(x[i] * x[i] + curvature)) / 2;
        }
        return 0;
    }

    int forward_inplace(ncnn::VkMat& blob, ncnn::VkCompute& cmd, const ncnn::Option&) const override
    {
        ncnn::VkMat grid;
        grid.w = blob.total() * blob.elempack / 4;
        grid.h = grid.d = grid.c = 1;
        std::vector<ncnn::vk_constant_type> constants(1);
        constants[0].i = grid.w;
        cmd.record_pipeline(pipeline.get(), {blob}, constants, grid);
        return 0;
    }

private:
    float curvature = 0;
    std::unique_ptr<ncnn::Pipeline> pipeline;
};
