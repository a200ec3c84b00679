"""How a live figure's widgets look. What must outlive the kernel is styled inline instead."""

from string import Template

from lib3d.teaching.catching_up import IN_WORDS
from lib3d.teaching.control_bar import NOTICE

STYLE = Template("""
.l3-controls .widget-readout { min-width: 40px; max-width: 56px; text-align: left; }
.l3-controls .l3-play { width: 40px; padding: 0; cursor: pointer; }
.l3-compiling::after { content: "Compiling…"; font-style: italic; }

.l3-controls .l3-picture { order: 1; width: 100%; margin: 4px 0 0; }
.l3-picture .widget-html-content { min-width: 0; }
.l3-picture svg text { paint-order: stroke; user-select: none; }
.l3-picture table { border-collapse: collapse; }
.l3-picture thead { border-bottom: 1px solid #8888; }
.l3-picture tbody tr:nth-child(even) { background: #8882; }

/* Some front ends save a widget's state, and show it again with no kernel behind it. */
.l3-controls.jupyter-widgets-disconnected > :not(.l3-picture) { display: none; }
.l3-controls.jupyter-widgets-disconnected::before {
  content: "$notice";
  font-style: italic;
}

@media (pointer: coarse) {
  .l3-controls { --jp-widgets-inline-height: 40px; --jp-widgets-slider-handle-size: 32px; }
  .l3-controls .slider-container { margin: 0 16px; }
  .l3-controls input[type="checkbox"] { width: 24px; height: 24px; }
}
""").substitute(notice=f"{NOTICE} {IN_WORDS}")
