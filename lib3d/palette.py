"""The course's colours, as RGB from 0 to 255.

The seven hues are Okabe and Ito's, which stay distinct under the common kinds of colour blindness.
"""

from lib3d.color import Color

ORANGE: Color = (230, 159, 0)
SKY: Color = (86, 180, 233)
GREEN: Color = (0, 158, 115)
YELLOW: Color = (240, 228, 66)
BLUE: Color = (0, 114, 178)
RED: Color = (213, 94, 0)
PINK: Color = (204, 121, 167)
HUES = (SKY, ORANGE, GREEN, PINK, YELLOW, BLUE, RED)

NIGHT: Color = (16, 20, 34)
SLATE: Color = (54, 64, 90)
GREY: Color = (150, 160, 182)
WHITE: Color = (238, 240, 245)
