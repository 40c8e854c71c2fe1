mane_add_operator(guides KERNELS kernels.c segments.c)
