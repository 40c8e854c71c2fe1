"""Mane's grooms and simulations as Blender's own hair curves."""

import bpy

from . import handlers, operators, panels, properties, viewer

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)
)


def register() -> None:
    _register_classes()
    bpy.types.Object.mane = bpy.props.PointerProperty(type=properties.Groom)
    bpy.types.VIEW3D_MT_curve_add.append(panels.draw_add_menu)
    handlers.install()


def unregister() -> None:
    handlers.remove()
    viewer.close_all()
    bpy.types.VIEW3D_MT_curve_add.remove(panels.draw_add_menu)
    del bpy.types.Object.mane
    _unregister_classes()
