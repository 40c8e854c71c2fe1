#include "groom.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <stdexcept>

namespace {

/* In frames. It parts a shot's pose from the pose that the groom was made in. */
constexpr double NUDGE = 1e-6;

std::mutex engine_lock;

struct Error : mane_error {
    Error() : mane_error{} {
    }
    ~Error() {
        mane_error_clear(this);
    }
    Error(const Error &) = delete;
    Error &operator=(const Error &) = delete;

    void check() const {
        if (status != MANE_OK) {
            throw std::runtime_error(message);
        }
    }
};

/* It is never destroyed, since a renderer may hold the hair's arrays until the process ends. */
mane_engine *shared_engine(EngineSettings settings) {
    static mane_engine *const engine = [&] {
        mane_engine_options options{};
        options.struct_size = sizeof options;
        options.threads = settings.threads;
        options.on_message = settings.on_message;
        Error error;
        mane_engine *created = mane_engine_create(&options, &error);
        error.check();
        return created;
    }();
    return engine;
}

std::vector<const char *> pointers_to(const std::vector<std::string> &texts) {
    std::vector<const char *> pointers;
    pointers.reserve(texts.size());
    for (const std::string &text : texts) {
        pointers.push_back(text.c_str());
    }
    return pointers;
}

std::string read_text(const std::string &path) {
    if (!std::filesystem::is_regular_file(path)) {
        throw std::runtime_error("cannot read the graph " + path + ": it is no file");
    }
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

/* Graphs are loaded whatever their problems, since what is baked needs no plugin or script. */
Value evaluate(mane_graph *graph, const std::string &output, double frame) {
    Error error;
    Value value(mane_graph_evaluate(graph, output.c_str(), frame, &error), mane_value_release);
    if (error.status != MANE_INVALID) {
        error.check();
        return value;
    }
    std::string message = error.message;
    for (size_t i = 0; const mane_problem_info *problem = mane_graph_problem(graph, i); i++) {
        message += "\n" + (problem->node ? problem->node + std::string(": ") : "");
        message += problem->message;
    }
    if (!scripts_are_allowed() && message.find("script") != std::string::npos) {
        message += "\nscripts run in a render only with MANE_HYDRA_SCRIPTS=1";
    }
    throw std::runtime_error(message);
}

/* A problem of the graph as a whole, such as a bad override, spoils no node but must not pass. */
void check_whole(const mane_graph *graph, const std::string &path) {
    for (size_t i = 0; const mane_problem_info *problem = mane_graph_problem(graph, i); i++) {
        if (!problem->node) {
            throw std::runtime_error(path + ": " + problem->message);
        }
    }
}

void copy_array(mane_value *to, const mane_attribute &from, const void *data) {
    const mane_array &array = *from.array;
    Error error;
    void *copy = mane_value_add(to, from.domain, from.name, array.scalar, array.components,
                                array.count, &error);
    error.check();
    std::memcpy(copy, data, array.count * mane_element_size(&array));
}

} // namespace

bool scripts_are_allowed() {
    const char *setting = std::getenv("MANE_HYDRA_SCRIPTS");
    return setting && std::strcmp(setting, "1") == 0;
}

Groom::Groom(GroomSettings settings, EngineSettings engine_settings)
    : chosen(std::move(settings)), engine(shared_engine(engine_settings)),
      graph(nullptr, mane_graph_destroy), store(nullptr, mane_graph_destroy) {
    if (chosen.mesh_count > chosen.replaced.size() ||
        (chosen.bake.empty() && chosen.mesh_count < chosen.replaced.size())) {
        throw std::runtime_error("each of maneMeshes needs an output in maneReplaced, and each "
                                 "further output there needs maneBake");
    }
    if (!(chosen.density > 0 && chosen.density <= 1)) {
        throw std::runtime_error("maneDensity must be above 0 and at most 1");
    }
    std::lock_guard<std::mutex> turn(engine_lock);
    Graph loaded = load(true);
    store = load(!chosen.bake.empty());
    graph = std::move(loaded);
}

Groom::~Groom() {
    std::lock_guard<std::mutex> turn(engine_lock);
    graph.reset();
    store.reset();
}

Groom::Graph Groom::load(bool replaces) const {
    std::vector<const char *> overrides = pointers_to(chosen.overrides);
    std::vector<const char *> replaced = pointers_to(chosen.replaced);
    mane_graph_options options{};
    options.struct_size = sizeof options;
    options.overrides = overrides.data();
    options.override_count = overrides.size();
    options.no_scripts = !scripts_are_allowed();
    options.tolerant = true;
    options.replaced = replaced.data();
    options.replaced_count = replaces ? replaced.size() : 0;
    options.replacement_bake = chosen.bake.c_str();
    std::string text = read_text(chosen.graph);
    std::string path =
        chosen.origin.empty()
            ? chosen.graph
            : (std::filesystem::path(chosen.graph).parent_path() / chosen.origin).string();
    Error error;
    Graph loaded(mane_graph_parse(engine, text.data(), text.size(), path.c_str(), &options, &error),
                 mane_graph_destroy);
    error.check();
    check_whole(loaded.get(), chosen.graph);
    mane_graph_thin(loaded.get(), chosen.density);
    return loaded;
}

/* Without a bake, the graph's own mesh at rest lends its faces and maps to every frame. */
Value Groom::stored(size_t index, double frame) const {
    return evaluate(store.get(), chosen.replaced[index],
                    chosen.bake.empty() ? mane_graph_scene(store.get())->rest_frame : frame);
}

/* Gives `mesh` itself if it has those points. */
Value Groom::with_points(size_t index, const Value &mesh, const MeshPoints &points) const {
    const std::string &name = chosen.replaced[index];
    if (std::strcmp(mane_value_type(mesh.get()), "mesh") != 0) {
        throw std::runtime_error('"' + name + "\" is no mesh, so " + points.name +
                                 " cannot replace it");
    }
    const mane_array *own = mane_value_get(mesh.get(), "point", "P");
    if (points.numbers.size() != 3 * own->count) {
        throw std::runtime_error(points.name + " has " + std::to_string(points.numbers.size() / 3) +
                                 " points, but \"" + name + "\", which it replaces, has " +
                                 std::to_string(own->count));
    }
    if (std::equal(points.numbers.begin(), points.numbers.end(),
                   static_cast<const float *>(own->data))) {
        return mesh;
    }
    Error error;
    mane_value *moved = mane_value_create(engine, "mesh", &error);
    error.check();
    Value kept(moved, mane_value_release);
    for (size_t i = 0; const mane_attribute *each = mane_value_attribute(mesh.get(), i); i++) {
        bool is_points = !std::strcmp(each->domain, "point") && !std::strcmp(each->name, "P");
        copy_array(moved, *each, is_points ? points.numbers.data() : each->array->data);
    }
    return kept;
}

void Groom::provide(size_t index, double frame, const Value &value) {
    Error error;
    mane_graph_provide(graph.get(), chosen.replaced[index].c_str(), frame, value.get(), &error);
    error.check();
}

/* The groom is always made on the stored rest pose, so that any animation gets the same hair.
 * Returns the frame to evaluate. */
double Groom::provide_meshes(double frame, const std::vector<MeshPoints> &meshes) {
    double rest_frame = mane_graph_scene(graph.get())->rest_frame;
    std::vector<Value> posed;
    bool leaves_rest = false;
    for (size_t i = 0; i < meshes.size(); i++) {
        Value rest = stored(i, rest_frame);
        posed.push_back(with_points(i, frame == rest_frame ? rest : stored(i, frame), meshes[i]));
        leaves_rest |= posed[i] != rest;
        mane_graph_withdraw(graph.get(), chosen.replaced[i].c_str());
        provide(i, rest_frame, rest);
    }
    frame += frame == rest_frame && leaves_rest ? NUDGE : 0;
    for (size_t i = 0; i < meshes.size(); i++) {
        provide(i, frame, posed[i]);
    }
    return frame;
}

/* A renderer shows the stage only around the present frame. */
void Groom::check_needs(double frame) const {
    struct Search {
        const GroomSettings &chosen;
        double frame, rest_frame;
        std::string missed;
    } search{chosen, frame, mane_graph_scene(graph.get())->rest_frame, {}};
    auto note = [](void *user, const char *name, double needed) {
        Search &self = *static_cast<Search *>(user);
        auto meshes_end = self.chosen.replaced.begin() + std::ptrdiff_t(self.chosen.mesh_count);
        if (needed != self.frame && needed != self.rest_frame &&
            std::find(self.chosen.replaced.begin(), meshes_end, name) != meshes_end) {
            self.missed = name;
        }
    };
    mane_graph_forecast_inputs(graph.get(), chosen.output.c_str(), &frame, 1, note, &search,
                               nullptr);
    if (!search.missed.empty()) {
        throw std::runtime_error("the hair needs \"" + search.missed +
                                 "\" at other frames, as a simulation does; bake that with the "
                                 "`procedural` preset of `write`");
    }
}

Value Groom::hair_at(std::optional<double> frame, const std::vector<MeshPoints> &meshes) {
    std::lock_guard<std::mutex> turn(engine_lock);
    double chosen_frame =
        provide_meshes(frame.value_or(mane_graph_scene(graph.get())->rest_frame), meshes);
    check_needs(chosen_frame);
    Value hair = evaluate(graph.get(), chosen.output, chosen_frame);
    if (std::strcmp(mane_value_type(hair.get()), "curves") != 0) {
        throw std::runtime_error('"' + chosen.output + "\" gives " + mane_value_type(hair.get()) +
                                 ", not curves");
    }
    return hair;
}
