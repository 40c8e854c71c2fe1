"""Runs a benchmark's script with Blender as a module: in_blender.py THREADS SCRIPT [ARGUMENT...]"""

import importlib
import os
import runpy
import sys

threads = int(sys.argv[1])
del sys.argv[:2]
# The module has no --threads; its thread pool takes the processors that it may use.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
sys.path.append(os.path.dirname(sys.argv[0]))
importlib.import_module("bpy")  # Which also provides bmesh and mathutils.
runpy.run_path(sys.argv[0])
