from tests.usb.rig import bus  # noqa: F401
