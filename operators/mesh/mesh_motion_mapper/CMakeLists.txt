mane_add_operator(mesh_motion_mapper KERNELS kernels.c)
