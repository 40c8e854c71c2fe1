/* A graph that makes hair on meshes whose points come from outside. It knows nothing of USD.
 *
 * All grooms share one engine, and so its threads and its cache. They take turns to use it. */
#ifndef MANE_HYDRA_GROOM_H
#define MANE_HYDRA_GROOM_H

#include "mane/mane.h"

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

using Value = std::shared_ptr<const mane_value>;

/* The primvars of docs/hydra.md. */
struct GroomSettings {
    std::string graph, origin, output, bake;
    std::vector<std::string> overrides, replaced;
    size_t mesh_count = 0; /* so many of `replaced` get their points from outside */
    double density = 1;

    auto fields() const {
        return std::tie(graph, origin, output, bake, overrides, replaced, mesh_count, density);
    }
};

struct MeshPoints {
    std::string name; /* for messages */
    std::vector<float> numbers;
};

struct EngineSettings {
    unsigned threads;
    void (*on_message)(void *user, mane_level level, const char *message);
};

/* The render's owner decides this, and no stage can. */
bool scripts_are_allowed();

/* Its functions throw std::runtime_error, and may be called from any thread. */
class Groom {
  public:
    /* The first groom's `engine` counts. */
    Groom(GroomSettings settings, EngineSettings engine);
    ~Groom();
    Groom(const Groom &) = delete;
    Groom &operator=(const Groom &) = delete;

    const GroomSettings &settings() const {
        return chosen;
    }

    /* Without a frame, at the rest frame. */
    Value hair_at(std::optional<double> frame, const std::vector<MeshPoints> &meshes);

  private:
    using Graph = std::unique_ptr<mane_graph, void (*)(mane_graph *)>;

    Graph load(bool replaces) const;
    Value stored(size_t index, double frame) const;
    Value with_points(size_t index, const Value &mesh, const MeshPoints &points) const;
    void provide(size_t index, double frame, const Value &value);
    double provide_meshes(double frame, const std::vector<MeshPoints> &meshes);
    void check_needs(double frame) const;

    GroomSettings chosen;
    mane_engine *engine;
    Graph graph;
    Graph store; /* what gives the replaced outputs when nothing is provided */
};

#endif
