/* Workload W as Bullet's soft-body ropes: links between neighbours and between every other point,
 * one iteration, no collisions. They have no twist and no true bending stiffness. The ropes are
 * stepped without a world, each through a whole frame in turn, which spares Bullet its broad phase
 * and keeps a rope in the cache. */
#include "workload.h"

#include <BulletSoftBody/btSoftBodyHelpers.h>

#include <memory>
#include <vector>

struct bullet_ropes {
    btSoftBodyWorldInfo info;
    std::vector<std::unique_ptr<btSoftBody>> ropes;
};

static btSoftBody *make_rope(btSoftBodyWorldInfo &info, int index) {
    btVector3 root(0, 0, static_cast<btScalar>(index) / 10);
    btSoftBody *rope = btSoftBodyHelpers::CreateRope(info, root, root + btVector3(W_LENGTH, 0, 0),
                                                     W_POINTS - 2, 1);
    rope->setMass(1, 0);
    for (int i = 2; i < W_POINTS; i++) {
        rope->appendLink(i - 2, i);
    }
    rope->m_cfg.piterations = 1;
    rope->m_cfg.collisions = 0;
    return rope;
}

bullet_ropes *make_bullet_ropes(void) {
    auto *all = new bullet_ropes;
    all->info.m_gravity = btVector3(0, -981, 0);
    all->info.air_density = 0;
    for (int i = 0; i < W_STRANDS; i++) {
        all->ropes.emplace_back(make_rope(all->info, i));
    }
    return all;
}

void advance_bullet_ropes(bullet_ropes *all) {
    for (auto &rope : all->ropes) {
        for (int substep = 0; substep < W_SUBSTEPS; substep++) {
            rope->predictMotion(1.0f / (24 * W_SUBSTEPS));
            rope->solveConstraints();
        }
    }
}

double free_bullet_ropes(bullet_ropes *all) {
    const auto &nodes = all->ropes[0]->m_nodes;
    double length = 0;
    for (int i = 1; i < W_POINTS; i++) {
        length += nodes[i].m_x.distance(nodes[i - 1].m_x);
    }
    delete all;
    return length / W_LENGTH - 1;
}
