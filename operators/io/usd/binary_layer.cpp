/* Writes a crate file. Saving appends the new samples and frees their memory, but also writes the
 * tables of all earlier ones again. So it waits until the new ones outweigh those tables. */
#include "shim.h"

#include <pxr/usd/sdf/attributeSpec.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/usdGeom/tokens.h>

// Later releases of OpenUSD moved it.
#if __has_include(<pxr/usd/sdf/zipFile.h>)
#include <pxr/usd/sdf/zipFile.h>
using ZipWriter = PXR_NS::SdfZipFileWriter;
#else
#include <pxr/usd/usd/zipFile.h>
using ZipWriter = PXR_NS::UsdZipFileWriter;
#endif

#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sys/stat.h>

namespace {

struct Layer {
    std::string subject; /* of a failure's message */
    std::string package; /* the .usdz that the crate file ends up in, or empty */
    std::string crate;
    SdfLayerRefPtr layer;
    SdfPrimSpecHandle prim;
    size_t sample_count = 0, unsaved_bytes = 0;
};

void destroy_layer(void *state) {
    std::unique_ptr<Layer> self(static_cast<Layer *>(state));
    if (!self->package.empty()) {
        std::remove(self->crate.c_str());
    }
}

bool describe_prim(Layer &self, const usd_prim &prim, double fps) {
    self.layer = SdfLayer::CreateNew(self.crate);
    if (!self.layer) {
        return false;
    }
    self.layer->SetDefaultPrim(TfToken(prim.name));
    self.layer->SetStartTimeCode(prim.start_frame);
    self.layer->SetEndTimeCode(prim.end_frame);
    self.layer->SetFramesPerSecond(fps);
    self.layer->SetTimeCodesPerSecond(fps);
    self.layer->GetPseudoRoot()->SetInfo(UsdGeomTokens->metersPerUnit,
                                         VtValue(prim.meters_per_unit));
    self.layer->GetPseudoRoot()->SetInfo(UsdGeomTokens->upAxis, VtValue(TfToken(prim.up_axis)));
    self.prim = SdfPrimSpec::New(self.layer, prim.name, SdfSpecifierDef, prim.type);
    for (size_t i = 0; self.prim && i < prim.token_count; i++) {
        SdfAttributeSpec::New(self.prim, prim.tokens[i].name, SdfValueTypeNames->Token,
                              SdfVariabilityUniform)
            ->SetDefaultValue(VtValue(TfToken(prim.tokens[i].value)));
    }
    return bool(self.prim);
}

void *create_layer(mane_call *call, void *destination, const usd_prim *prim) {
    std::string path = static_cast<const char *>(destination);
    bool packaged = TfStringEndsWith(TfStringToLower(path), ".usdz");
    auto *self = new Layer{std::string("cannot write ") + prim->path,
                           packaged ? path : "",
                           packaged ? path + ".usdc" : path,
                           {},
                           {}};
    if (!guarded(call, self->subject,
                 [&] { return describe_prim(*self, *prim, call->scene->fps); })) {
        destroy_layer(self);
        return nullptr;
    }
    return self;
}

template <typename T> VtValue copy_of(const mane_array *array) {
    const T *first = array ? static_cast<const T *>(array->data) : nullptr;
    size_t count = array ? array->count * mane_element_size(array) / sizeof(T) : 0;
    return VtValue(VtArray<T>(first, first + count));
}

template <typename... Widths> VtValue tuples_of(const mane_array *array, uint32_t width) {
    VtValue (*const copies[])(const mane_array *) = {copy_of<Widths>...};
    return copies[width - 1](array);
}

VtValue value_of(const usd_attribute &attribute, const mane_array *array) {
    switch (attribute.scalar) {
    case MANE_F32:
        return tuples_of<float, GfVec2f, GfVec3f, GfVec4f>(array, attribute.width);
    case MANE_I32:
        return tuples_of<int, GfVec2i, GfVec3i, GfVec4i>(array, attribute.width);
    case MANE_F64:
        return tuples_of<double, GfVec2d, GfVec3d, GfVec4d>(array, attribute.width);
    case MANE_I64:
        return copy_of<int64_t>(array);
    default:
        return copy_of<unsigned char>(array);
    }
}

SdfAttributeSpecHandle spec_of(const Layer &self, const usd_attribute &attribute) {
    SdfPath path = self.prim->GetPath().AppendProperty(TfToken(attribute.name));
    if (SdfAttributeSpecHandle spec = self.layer->GetAttributeAtPath(path)) {
        return spec;
    }
    SdfValueTypeName type = SdfSchema::GetInstance().FindType(std::string(attribute.type) + "[]");
    SdfAttributeSpecHandle spec = SdfAttributeSpec::New(self.prim, attribute.name, type);
    if (spec && attribute.interpolation) {
        spec->SetInfo(UsdGeomTokens->interpolation, VtValue(TfToken(attribute.interpolation)));
    }
    if (spec && attribute.element_size > 1) {
        spec->SetInfo(UsdGeomTokens->elementSize, VtValue(int(attribute.element_size)));
    }
    return spec;
}

bool set_attribute(mane_call *call, void *state, size_t /*number*/, const usd_attribute *attribute,
                   const double *frame, const mane_array *array) {
    Layer &self = *static_cast<Layer *>(state);
    self.sample_count++;
    self.unsaved_bytes += array ? array->count * mane_element_size(array) : 0;
    return guarded(call, self.subject, [&] {
        SdfAttributeSpecHandle spec = spec_of(self, *attribute);
        if (spec && frame) {
            self.layer->SetTimeSample(spec->GetPath(), *frame, value_of(*attribute, array));
        }
        return spec && (frame || spec->SetDefaultValue(value_of(*attribute, array)));
    });
}

bool save_layer(mane_call *call, Layer &self) {
    self.unsaved_bytes = 0;
    return guarded(call, self.subject, [&] { return self.layer->Save(); });
}

bool flush_layer(mane_call *call, void *state) {
    constexpr size_t least_bytes = 1 << 22;
    constexpr size_t bytes_per_earlier_sample = 1 << 10;
    Layer &self = *static_cast<Layer *>(state);
    return self.unsaved_bytes < least_bytes + bytes_per_earlier_sample * self.sample_count ||
           save_layer(call, self);
}

/* OpenUSD does not notice when writing a package fails. A whole one is longer than its crate, and
 * ends in the record that ends every zip file. */
bool package_is_whole(const Layer &self) {
    constexpr int end_record_size = 22;
    std::ifstream package(self.package, std::ios::binary);
    std::string signature(4, '\0');
    package.seekg(-end_record_size, std::ios::end).read(signature.data(), 4);
    if (signature != "PK\5\6" ||
        std::filesystem::file_size(self.package) <= std::filesystem::file_size(self.crate)) {
        throw std::runtime_error(
            "the package was cut short; its folder needs room for twice its size");
    }
    return true;
}

/* A package records its file's time, which is fixed so that a rerun gives the same bytes. */
bool package_crate(const Layer &self) {
    std::tm day{};
    day.tm_year = 100;
    day.tm_mday = 1;
    day.tm_isdst = -1;
    const timespec times[2] = {{std::mktime(&day), 0}, {std::mktime(&day), 0}};
    utimensat(AT_FDCWD, self.crate.c_str(), times, 0);
    ZipWriter zip = ZipWriter::CreateNew(self.package);
    return zip && !zip.AddFile(self.crate, self.prim->GetName() + ".usdc").empty() && zip.Save() &&
           package_is_whole(self);
}

bool finish_layer(mane_call *call, void *state) {
    Layer &self = *static_cast<Layer *>(state);
    return save_layer(call, self) && (self.package.empty() || guarded(call, self.subject, [&] {
                                          return package_crate(self);
                                      }));
}

} // namespace

const usd_layer_writer binary_layer = {create_layer, set_attribute, flush_layer, finish_layer,
                                       destroy_layer};
