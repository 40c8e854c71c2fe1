mane_add_operator(styling KERNELS kernels.c)
