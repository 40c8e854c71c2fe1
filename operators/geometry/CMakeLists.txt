mane_add_operator(geometry KERNELS tiles.c)
