"""Writes this folder's files. Needs tifffile, imagecodecs, Pillow and OpenEXR 3.3 or later."""

import numpy as np
import OpenEXR
import tifffile
from pattern import ALPHA, BYTES, FINE, HEIGHT, INDICES, PALETTE, RGB, WIDE, WIDTH
from PIL import Image

U8 = BYTES.astype("u1")
U16 = np.round(FINE * 65535).astype("u2")


def tiff(name, pixels, photometric="rgb", **options):
    options = {"compression": "zlib", "rowsperstrip": 8, "metadata": None, **options}
    tifffile.imwrite(f"{name}.tif", pixels, photometric=photometric, **options)


def exr(name, channels, kind="f2", compression="ZIP", tile=None, **header):
    header["compression"] = getattr(OpenEXR, f"{compression}_COMPRESSION")
    header["type"] = OpenEXR.tiledimage if tile else OpenEXR.scanlineimage
    if tile:
        header["tiles"] = OpenEXR.TileDescription()
        header["tiles"].xSize = header["tiles"].ySize = tile
    kinds = kind.split() * len(channels)
    planes = {
        n: np.ascontiguousarray(p, k) for (n, p), k in zip(channels.items(), kinds, strict=False)
    }
    OpenEXR.File(header, planes).write(f"{name}.exr")


def planes(pixels, names="RGBA", layer=""):
    return {layer + names[c]: pixels[..., c] for c in range(pixels.shape[-1])}


def window(*corners):
    return tuple(np.array(corner, "i4") for corner in corners)


def write_tiffs():
    premultiplied = np.round(np.dstack([RGB * ALPHA, ALPHA]) * 65535).astype("u2")
    colormap = np.zeros((3, 256), "u2")
    colormap[:, :16] = PALETTE.T * 257
    tiff("plain", U8[..., :3], compression=None)
    tiff("alpha", U8, extrasamples=["unassalpha"], compression="lzw", predictor=True)
    tiff("premultiplied", premultiplied, extrasamples=["assocalpha"], predictor=True)
    tiff("big_endian", U16, byteorder=">", bigtiff=True, predictor=True)
    tiff("tiled_planes", U16.transpose(2, 0, 1), planarconfig="separate", tile=(16, 16))
    tiff("float", WIDE.astype("f4"), tile=(16, 16))
    tiff("half", WIDE.astype("f2"), compression="zstd")
    tiff("double", WIDE[..., 0], "minisblack", byteorder=">")
    tiff("long", U8[..., 0] * np.uint32(0x01010101), "minisblack")
    tiff("grey_alpha", U8[..., ::3], "minisblack", extrasamples=["unassalpha"])
    tiff("inverted", 255 - U8[..., 0], "miniswhite", compression="packbits")
    tiff("bits", INDICES > 7, "minisblack")
    tiff("nibbles", INDICES.astype("u1"), "minisblack", bitspersample=4, compression=None)
    tiff("palette", INDICES.astype("u1"), "palette", colormap=colormap)
    tiff("turned", np.rot90(U8[..., :3]), extratags=[(274, "H", 1, 6)])
    tiff("upside_down", U8[::-1, :, :3], extratags=[(274, "H", 1, 4)])
    tiff("jpeg", U8[..., :3], compression="jpeg", rowsperstrip=16, compressionargs={"level": 98})
    tiff("cmyk", U8[:2, :2], "separated")
    tiff("signed", U16[:2, :2].astype("i2"))
    Image.fromarray(U8[..., :3]).save("pillow.tif", compression="tiff_lzw")
    Image.fromarray(U16[..., 0]).save("short.png")


def write_exrs():
    for compression in "NO", "RLE", "ZIPS", "PIZ", "PXR24", "B44", "DWAA":
        exr(compression.lower(), planes(RGB), compression=compression)
    exr("float", planes(WIDE), "f4")
    exr("mixed_tiles", planes(WIDE), "f2 f4", tile=16)
    exr("premultiplied", planes(np.dstack([RGB * ALPHA, ALPHA])))
    exr("grey", {"Y": RGB[..., 0]}, lineOrder=OpenEXR.DECREASING_Y)
    exr("named", {"density": RGB[..., 0]})
    exr("only_alpha", {"A": RGB[..., 0]})
    exr("dwab_red", {"R": RGB[..., 0]}, compression="DWAB", tile=32)
    exr("layer", {"Z": WIDE[..., 0], **planes(RGB, layer="albedo.")})
    exr(
        "acescg",
        planes(RGB),
        chromaticities=(0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767),
    )
    display = window((-5, 10), (WIDTH - 6, HEIGHT + 9))
    data = window((-2, 12), (9, 39))
    exr("cropped", planes(RGB[2:30, 3:15]), displayWindow=display, dataWindow=data)
    exr(
        "dwaa_cropped",
        planes(RGB[2:30, 3:15]),
        "f2",
        "DWAA",
        displayWindow=display,
        dataWindow=data,
    )
    overscan = np.pad(RGB, ((2, 2), (2, 2), (0, 0)))
    data = window((-7, 8), (WIDTH - 4, HEIGHT + 11))
    exr("overscan", planes(overscan), displayWindow=display, dataWindow=data)
    exr("nan", {"Y": np.full((2, 2), np.nan)})
    exr("no_color", {"U": RGB[:2, :2, 0], "V": RGB[:2, :2, 1]})
    exr("huge", {"Y": RGB[:2, :2, 0]}, displayWindow=window((0, 0), (16384, 16383)))


write_tiffs()
write_exrs()
