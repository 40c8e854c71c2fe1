mane_add_operator(resolve_collisions KERNELS kernel.c)
