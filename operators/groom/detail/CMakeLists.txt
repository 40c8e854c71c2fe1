mane_add_operator(detail KERNELS resample.c)
