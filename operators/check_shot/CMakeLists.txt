mane_add_operator(check_shot)

# Penetration is judged by the signed distance that resolve_collisions uses.
file(GLOB obstacle CONFIGURE_DEPENDS ../resolve_collisions/obstacle.c)
target_sources(op_check_shot PRIVATE ${obstacle})
target_include_directories(op_check_shot PRIVATE ../resolve_collisions ../common)
