#include "curves.h"

#include <pxr/base/gf/range3f.h>
#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/imaging/hd/basisCurvesSchema.h>
#include <pxr/imaging/hd/extentSchema.h>
#include <pxr/imaging/hd/primvarsSchema.h>
#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/imaging/hd/tokens.h>

#include <algorithm>
#include <cstring>
#include <fnmatch.h>

namespace {

/* Keeps a value alive for as long as an array looks at it. */
struct Loan : Vt_ArrayForeignDataSource {
    Value value;

    explicit Loan(Value lent) : Vt_ArrayForeignDataSource(end), value(std::move(lent)) {
    }
    static void end(Vt_ArrayForeignDataSource *self) {
        delete static_cast<Loan *>(self);
    }
};

template <typename T> VtArray<T> borrow(const Value &value, const mane_array *array) {
    /* A VtArray copies foreign data before it writes to it. */
    T *data = static_cast<T *>(const_cast<void *>(array->data));
    return VtArray<T>(new Loan(value), data, array->count);
}

template <typename T> auto constant(const T &value) {
    return HdRetainedTypedSampledDataSource<T>::New(value);
}

const mane_array *points_of(const Value &hair) {
    return mane_value_get(hair.get(), "point", "P");
}

/* Samples are computed when a renderer asks for them. */
class Points : public HdVec3fArrayDataSource {
  public:
    HD_DECLARE_DATASOURCE(Points);

    VtValue GetValue(Time offset) override {
        return VtValue(GetTypedValue(offset));
    }

    /* A renderer blurs only what keeps its points, so otherwise the frame stands in. */
    VtVec3fArray GetTypedValue(Time offset) override {
        Value sample = offset == 0 ? hair : motion.hair_at(offset);
        const Value &shown = sample && have_same_strands(sample, hair) ? sample : hair;
        return borrow<GfVec3f>(shown, points_of(shown));
    }

    bool GetContributingSampleTimesForInterval(Time start, Time end,
                                               std::vector<Time> *times) override {
        *times = motion.times(start, end);
        return times->size() > 1;
    }

  private:
    Points(Value at_frame, Motion around) : hair(std::move(at_frame)), motion(std::move(around)) {
    }

    Value hair;
    Motion motion;
};

HdDataSourceBaseHandle describe_topology(const Value &hair, const TfToken &basis) {
    const mane_array *offsets = mane_value_get(hair.get(), "", "offsets");
    const auto *starts = static_cast<const int32_t *>(offsets->data);
    VtIntArray counts(offsets->count - 1);
    std::transform(starts + 1, starts + offsets->count, starts, counts.begin(), std::minus<>());
    bool is_linear = basis == HdTokens->linear;
    return HdBasisCurvesSchema::Builder()
        .SetTopology(HdBasisCurvesTopologySchema::Builder()
                         .SetCurveVertexCounts(constant(counts))
                         .SetType(constant(is_linear ? HdTokens->linear : HdTokens->cubic))
                         .SetBasis(constant(is_linear ? HdTokens->bezier : basis))
                         .SetWrap(constant(is_linear ? HdTokens->nonperiodic : HdTokens->pinned))
                         .Build())
        .Build();
}

HdDataSourceBaseHandle describe_extent(const Value &hair) {
    GfRange3f box;
    const VtVec3fArray points = borrow<GfVec3f>(hair, points_of(hair));
    for (const GfVec3f &point : points) {
        box.UnionWith(point);
    }
    const mane_array *widths = mane_value_get(hair.get(), "point", "width");
    const auto *first = widths ? static_cast<const float *>(widths->data) : nullptr;
    GfVec3f margin(widths && widths->count ? *std::max_element(first, first + widths->count) / 2
                                           : 0);
    return HdExtentSchema::Builder()
        .SetMin(constant(GfVec3d(box.GetMin() - margin)))
        .SetMax(constant(GfVec3d(box.GetMax() + margin)))
        .Build();
}

/* Empty for the types that shaders do not read. */
HdSampledDataSourceHandle borrow_numbers(const Value &hair, const mane_array *array) {
    if (array->scalar == MANE_I32 && array->components == 1) {
        return constant(borrow<int>(hair, array));
    }
    switch (array->scalar == MANE_F32 ? array->components : 0) {
    case 1:
        return constant(borrow<float>(hair, array));
    case 2:
        return constant(borrow<GfVec2f>(hair, array));
    case 3:
        return constant(borrow<GfVec3f>(hair, array));
    case 4:
        return constant(borrow<GfVec4f>(hair, array));
    default:
        return nullptr;
    }
}

/* Patterns apply in turn, and one that starts with ^ takes away. */
bool is_chosen(const std::string &patterns, const char *name) {
    bool chosen = false;
    for (const std::string &pattern : TfStringTokenize(patterns, ", ")) {
        bool takes_away = pattern[0] == '^';
        chosen = fnmatch(pattern.c_str() + takes_away, name, 0) == 0 ? !takes_away : chosen;
    }
    return chosen;
}

struct Primvars {
    TfTokenVector names;
    std::vector<HdDataSourceBaseHandle> sources;

    void add(const TfToken &name, const HdSampledDataSourceHandle &values, bool by_point,
             const TfToken &role = {}) {
        if (!values || std::find(names.begin(), names.end(), name) != names.end()) {
            return;
        }
        const TfToken &interpolation =
            by_point ? HdPrimvarSchemaTokens->vertex : HdPrimvarSchemaTokens->uniform;
        names.push_back(name);
        sources.push_back(HdPrimvarSchema::Builder()
                              .SetPrimvarValue(values)
                              .SetInterpolation(constant(interpolation))
                              .SetRole(constant(role))
                              .Build());
    }
};

/* The names are those of a USD file that `write` makes. Points have samples, so no velocities. */
void add_attribute(Primvars &to, const Value &hair, const mane_attribute &attribute,
                   const std::string &patterns) {
    std::string name = attribute.name;
    bool by_point = std::strcmp(attribute.domain, "point") == 0;
    bool is_width = by_point && name == "width";
    if (!*attribute.domain || name == "P" || name == "velocity" ||
        !(is_width || is_chosen(patterns, attribute.name))) {
        return;
    }
    HdSampledDataSourceHandle values = borrow_numbers(hair, attribute.array);
    if (is_width) {
        to.add(HdTokens->widths, values, by_point);
    } else if (name == "color" && attribute.array->components == 3) {
        to.add(HdTokens->displayColor, values, by_point, HdPrimvarSchemaTokens->color);
    } else if (name == "root_uv") {
        to.add(TfToken("st"), values, by_point, HdPrimvarSchemaTokens->textureCoordinate);
    } else {
        to.add(TfToken(TfMakeValidIdentifier(name)), values, by_point);
    }
}

} // namespace

bool have_same_strands(const Value &a, const Value &b) {
    const mane_array *first = mane_value_get(a.get(), "", "offsets");
    const mane_array *second = mane_value_get(b.get(), "", "offsets");
    return first->count == second->count &&
           std::memcmp(first->data, second->data, first->count * sizeof(int32_t)) == 0;
}

HdContainerDataSourceHandle describe_curves(const Value &hair, const Motion &motion,
                                            const CurveStyle &style) {
    Primvars primvars;
    primvars.add(HdTokens->points, Points::New(hair, motion), true, HdPrimvarSchemaTokens->point);
    for (size_t i = 0; const mane_attribute *each = mane_value_attribute(hair.get(), i); i++) {
        add_attribute(primvars, hair, *each, style.attributes);
    }
    return HdRetainedContainerDataSource::New(
        HdBasisCurvesSchema::GetSchemaToken(), describe_topology(hair, style.basis),
        HdExtentSchema::GetSchemaToken(), describe_extent(hair), HdPrimvarsSchema::GetSchemaToken(),
        HdRetainedContainerDataSource::New(primvars.names.size(), primvars.names.data(),
                                           primvars.sources.data()));
}
