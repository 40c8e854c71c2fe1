// Counts the pairs of triangles that cross, with CGAL's exact predicates and nothing of Mane's.
//
// Standard input has three int32 counts (triangles, points, poses), the triangles as int32 and the
// poses as float32. It prints a count for each pose.
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Intersections_3/Segment_3_Triangle_3.h>
#include <CGAL/box_intersection_d.h>

#include <array>
#include <iostream>
#include <vector>

namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Triangle = Kernel::Triangle_3;
using Box = CGAL::Box_intersection_d::Box_with_handle_d<double, 3, const Triangle *>;

template <class Item> std::vector<Item> read(int32_t count) {
    std::vector<Item> items(static_cast<size_t>(count));
    std::cin.read(reinterpret_cast<char *>(items.data()), count * std::streamsize{sizeof(Item)});
    return items;
}

bool is_corner(const Kernel::Point_3 &point, const Triangle &of) {
    return point == of[0] || point == of[1] || point == of[2];
}

// Triangles that share a corner cross only where the edge opposite to it meets the other.
bool an_edge_meets(const Triangle &edges, const Triangle &face) {
    for (int k = 0; k < 3; k++) {
        if (!is_corner(edges[k], face) && !is_corner(edges[k + 1], face) &&
            CGAL::do_intersect(Kernel::Segment_3(edges[k], edges[k + 1]), face)) {
            return true;
        }
    }
    return false;
}

size_t count_crossings(const std::vector<std::array<int32_t, 3>> &corners,
                       const std::vector<std::array<float, 3>> &P) {
    auto point = [&P](int32_t i) {
        const auto &at = P.at(static_cast<size_t>(i));
        return Kernel::Point_3(at[0], at[1], at[2]);
    };
    std::vector<Triangle> triangles;
    triangles.reserve(corners.size());
    std::vector<Box> boxes;
    for (const auto &at : corners) {
        triangles.emplace_back(point(at[0]), point(at[1]), point(at[2]));
        if (!triangles.back().is_degenerate()) {
            boxes.emplace_back(triangles.back().bbox(), &triangles.back());
        }
    }
    size_t count = 0;
    CGAL::box_self_intersection_d(boxes.begin(), boxes.end(), [&count](const Box &a, const Box &b) {
        count += an_edge_meets(*a.handle(), *b.handle()) || an_edge_meets(*b.handle(), *a.handle());
    });
    return count;
}

} // namespace

int main() try {
    std::cin.exceptions(std::ios::failbit);
    auto counts = read<int32_t>(3);
    auto corners = read<std::array<int32_t, 3>>(counts[0]);
    for (int32_t pose = 0; pose < counts[2]; pose++) {
        std::cout << count_crossings(corners, read<std::array<float, 3>>(counts[1])) << '\n';
    }
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
