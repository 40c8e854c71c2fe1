"""What some tests need from outside the project. Without it they are skipped, saying so."""

import importlib
import importlib.util
import os
import pathlib
import unittest

from command import MANE, ROOT


def optional(package, module=""):
    return importlib.util.find_spec(package) and importlib.import_module(package + module)


DATA = pathlib.Path(os.environ.get("MANE_TEST_DATA", ROOT.parent / "shared/data")).resolve()
CRITTER = ROOT / "graphs/assets/critter.glb"
HAS_USD_MODULE = (pathlib.Path(MANE).parents[1] / "lib/mane/usd.so").exists()
HAS_FBX_MODULE = (pathlib.Path(MANE).parents[1] / "lib/libmane_fbx.so").exists()

numpy = optional("numpy")
Usd = optional("pxr", ".Usd")
UsdGeom = optional("pxr", ".UsdGeom")

needs_data = unittest.skipUnless(DATA.is_dir(), "there is no test data; set MANE_TEST_DATA")
needs_numpy = unittest.skipUnless(numpy, "this Python has no NumPy")
needs_pxr = unittest.skipUnless(Usd and numpy, "this Python has no pxr")
needs_usd_module = unittest.skipUnless(HAS_USD_MODULE, "built without the OpenUSD module")
needs_fbx_module = unittest.skipUnless(HAS_FBX_MODULE, "built without the FBX module")
