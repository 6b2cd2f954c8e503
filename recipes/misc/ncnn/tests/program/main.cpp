// Runs one layer a request, on the CPU or on Vulkan, and judges nothing: layers/__main__.py does that.
//
// It drives the layer itself because Net falls back to the CPU and drops options in silence. Blobs
// are copied to and from the device already packed, so every dispatch is the layer's own.

#include <map>
#include <memory>
#include <stdexcept>

#include <gpu.h>
#include <layer.h>

#include "guarded.h"
#include "squareplus.h"
#include "wire.h"

using ncnn::Mat;
using ncnn::Option;
using ncnn::VkMat;

enum Outcome { RAN, FAILED, DECLINED };

struct Declined : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

struct Request
{
    std::string layer;
    bool vulkan;
    Option opt;
    ncnn::ParamDict params;
    std::vector<Blob> weights, inputs;
    int outputs;
    std::vector<Blob> hints; // the outputs, if the layer is to know its shapes when it makes its pipelines
};

#define SWITCH(name) {#name, &Option::use_##name}
static const std::map<std::string, bool Option::*> SWITCHES = {
    SWITCH(fp16_packed), SWITCH(fp16_storage), SWITCH(fp16_uniform), SWITCH(fp16_arithmetic),
    SWITCH(int8_packed), SWITCH(int8_storage), SWITCH(int8_uniform), SWITCH(int8_arithmetic),
    SWITCH(int16_packed), SWITCH(int16_storage), SWITCH(packing_layout),
    SWITCH(subgroup_ops), SWITCH(shader_local_memory), SWITCH(cooperative_matrix), SWITCH(sgemm_convolution),
    SWITCH(winograd_convolution), SWITCH(winograd23_convolution), SWITCH(winograd43_convolution),
};

static void check(int status, const std::string& call)
{
    if (status != 0) throw std::runtime_error(call + " returned " + std::to_string(status));
}

static Request read_request(Wire& wire)
{
    Request request;
    request.layer = wire.text();
    request.opt.use_vulkan_compute = request.vulkan = wire.word();
    request.opt.num_threads = 1;
    for (const auto& [name, member] : SWITCHES) request.opt.*member = false;
    for (int n = wire.word(); n > 0; n--) request.opt.*SWITCHES.at(wire.text()) = true;
    for (int n = wire.word(); n > 0; n--)
    {
        const int id = wire.word();
        switch (wire.word())
        {
        case 'i': request.params.set(id, wire.word()); break;
        case 'f': request.params.set(id, wire.word<float>()); break;
        case 'a': request.params.set(id, wire.blob().to_mat(1)); break;
        case 's': request.params.set(id, wire.text()); break;
        }
    }
    request.weights = wire.blobs();
    request.inputs = wire.blobs();
    request.outputs = wire.word();
    request.hints = wire.blobs();
    return request;
}

static int natural_pack(const ncnn::Layer& layer, const Blob& blob)
{
    return layer.support_vulkan_packing && blob.outer() % 4 == 0 ? 4 : 1;
}

static std::vector<Mat> shape_hints(const ncnn::Layer& layer, const std::vector<Blob>& blobs, const Request& request)
{
    const Option& opt = request.opt;
    const bool as_given = request.layer == "Packing"; // its parameters decide the layout
    std::vector<Mat> shapes;
    for (Blob blob : blobs)
    {
        blob.data.clear();
        if (!as_given) blob.scalar_size = layer.support_vulkan_packing && opt.use_fp16_packed ? 2 : 4;
        shapes.push_back(blob.to_mat(as_given && blob.pack ? blob.pack : natural_pack(layer, blob)));
    }
    return shapes;
}

static std::shared_ptr<ncnn::Layer> load(const Request& request, const ncnn::VulkanDevice* device)
{
    const char* type = request.layer.c_str();
    ncnn::Layer* made = request.layer == "SquarePlus" ? new SquarePlus
                        : request.vulkan              ? ncnn::create_layer_vulkan(type)
                                                      : ncnn::create_layer_naive(type);
    if (!made) throw std::runtime_error("ncnn has no such layer");
    std::shared_ptr<ncnn::Layer> layer(made, [opt = request.opt](ncnn::Layer* done) {
        done->destroy_pipeline(opt);
        delete done;
    });
    layer->vkdev = device;
    check(layer->load_param(request.params), "load_param");
    if (request.vulkan && !layer->support_vulkan) throw Declined("ncnn runs this layer on the CPU with these parameters");
    if (!request.hints.empty())
    {
        layer->bottom_shapes = shape_hints(*layer, request.inputs, request);
        layer->top_shapes = shape_hints(*layer, request.hints, request);
    }

    std::vector<Mat> weights;
    for (const Blob& blob : request.weights) weights.push_back(blob.to_mat(1));
    weights.resize(weights.size() + 16); // a layer that wants more weights then fails, and reads no stray memory
    check(layer->load_model(ncnn::ModelBinFromMatArray(weights.data())), "load_model");
    check(layer->create_pipeline(request.opt), "create_pipeline");
    return layer;
}

// `context` is the options, with the command buffer before them on Vulkan.
template<typename M, typename... Context>
static std::vector<M> forward(const ncnn::Layer& layer, std::vector<M> inputs, int count, Context&... context)
{
    std::vector<M> outputs(count);
    if (layer.support_inplace)
    {
        check(layer.one_blob_only ? layer.forward_inplace(inputs.at(0), context...) : layer.forward_inplace(inputs, context...), "forward_inplace");
        return inputs;
    }
    check(layer.one_blob_only ? layer.forward(inputs.at(0), outputs.at(0), context...) : layer.forward(inputs, outputs, context...), "forward");
    return outputs;
}

static std::vector<Blob> run_on_cpu(const Request& request)
{
    const auto layer = load(request, nullptr);
    std::vector<Mat> inputs;
    for (const Blob& blob : request.inputs) inputs.push_back(blob.to_mat(blob.pack ? blob.pack : 1));
    std::vector<Blob> outputs;
    for (const Mat& mat : forward(*layer, inputs, request.outputs, request.opt)) outputs.push_back(Blob::from(mat, mat.data));
    return outputs;
}

// The same buffer as one row, because a copy of a VkMat would lose the spare room of a key-value cache.
static VkMat flat_view(const VkMat& mat)
{
    VkMat flat = mat;
    flat.w = flat.cstep = flat.nstep = (mat.n - 1) * mat.nstep + mat.total();
    flat.dims = flat.h = flat.d = flat.c = flat.n = 1;
    return flat;
}

static std::vector<Blob> run_on_vulkan(Request& request, const ncnn::VulkanDevice* device)
{
    constexpr size_t POOL = 256 << 10;
    GuardedBlobs blobs(device);
    ncnn::VkStagingAllocator staging(device);
    ncnn::VkWeightAllocator weights(device, POOL);
    ncnn::VkWeightStagingAllocator weight_staging(device);
    Option& opt = request.opt;
    opt.blob_vkallocator = opt.workspace_vkallocator = &blobs;
    opt.staging_vkallocator = &staging;

    const auto layer = load(request, device);
    Option upload = opt;
    upload.blob_vkallocator = upload.workspace_vkallocator = &weights;
    upload.staging_vkallocator = &weight_staging;
    ncnn::VkTransfer transfer(device);
    check(layer->upload_model(transfer, upload), "upload_model");
    check(transfer.submit_and_wait(), "the upload of the weights");

    ncnn::VkCompute cmd(device);
    std::vector<VkMat> inputs(request.inputs.size());
    for (size_t i = 0; i < inputs.size(); i++)
        if (const Blob& blob = request.inputs[i]; blob.dims)
            cmd.record_clone(blob.to_mat(blob.pack ? blob.pack : natural_pack(*layer, blob)), inputs[i], opt);

    const std::vector<VkMat> results = forward(*layer, inputs, request.outputs, cmd, opt);
    std::vector<Mat> copies(results.size());
    for (size_t i = 0; i < results.size(); i++)
        if (!results[i].empty()) cmd.record_clone(flat_view(results[i]), copies[i], opt);
    check(cmd.submit_and_wait(), "submit_and_wait");
    if (const std::string damage = blobs.damage(); !damage.empty()) throw std::runtime_error(damage);

    std::vector<Blob> outputs;
    for (size_t i = 0; i < results.size(); i++) outputs.push_back(Blob::from(results[i], copies[i].data));
    return outputs;
}

static bool has_matrices(const ncnn::GpuInfo& info, VkComponentTypeKHR type, VkComponentTypeKHR sum)
{
    int m = 0, n = 0, k = 0, subgroup = 0;
    info.get_optimal_cooperative_matrix_mnk(64, 64, 64, type, sum, VK_SCOPE_SUBGROUP_KHR, m, n, k, subgroup);
    return info.support_cooperative_matrix() && m != 0;
}

static std::string features(const ncnn::GpuInfo& info)
{
    std::string names;
#define FEATURE(name) if (info.support_##name()) names += #name " ";
    FEATURE(fp16_packed) FEATURE(fp16_storage) FEATURE(fp16_uniform) FEATURE(fp16_arithmetic)
    FEATURE(int8_packed) FEATURE(int8_storage) FEATURE(int8_uniform) FEATURE(int8_arithmetic)
    FEATURE(int16_packed) FEATURE(int16_storage) FEATURE(subgroup_ops) FEATURE(int8_cooperative_matrix)
    if (has_matrices(info, VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT16_KHR)) names += "fp16_cooperative_matrix ";
    if (has_matrices(info, VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR)) names += "mixed_cooperative_matrix ";
    return names;
}

int main(int argc, char** argv)
{
    // Replies have a descriptor of their own: drivers and Vulkan layers print to standard output.
    Wire wire{stdin, argc == 2 ? fdopen(atoi(argv[1]), "w") : nullptr};
    if (!wire.out)
    {
        fputs("usage: run-layer REPLY_DESCRIPTOR < REQUESTS\n", stderr);
        return 2;
    }
    ncnn::VulkanDevice* device = ncnn::get_gpu_count() > 0 ? ncnn::get_gpu_device() : nullptr;
    if (!device || !device->is_valid())
    {
        fputs("run-layer: ncnn finds no Vulkan device\n", stderr);
        return 1;
    }

    // The harness's check `bounds` must see the true sizes.
    if (const char* checks = getenv("HARNESS_CHECKS"); !checks || !strstr(checks, "bounds")) GuardedBlobs::widen_descriptors(*device);

    wire.put(features(device->info));
    for (fflush(wire.out); wire.more(); fflush(wire.out))
    {
        Request request = read_request(wire);
        try
        {
            const std::vector<Blob> outputs = request.vulkan ? run_on_vulkan(request, device) : run_on_cpu(request);
            wire.put(RAN);
            wire.put((int)outputs.size());
            for (const Blob& blob : outputs) wire.put(blob);
        }
        catch (const std::exception& error)
        {
            wire.put(dynamic_cast<const Declined*>(&error) ? DECLINED : FAILED);
            wire.put(error.what());
        }
    }
    ncnn::destroy_gpu_instance();
}
