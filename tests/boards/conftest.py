from tests.boards.stand_ins import stand_in  # noqa: F401
from tests.usb.rig import bus  # noqa: F401
