mane_add_operator(shaping KERNELS kernels.c)
