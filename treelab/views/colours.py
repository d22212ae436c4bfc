"""The colours of classes, shared by the picture and the viewer."""

from colorsys import hls_to_rgb

# The first seven stay distinct under the common kinds of colour blindness.
PALETTE = ("#2f7ed8", "#f0932b", "#1aa179", "#cc79a7", "#e6c229", "#6cc5f0", "#c8481c", "#8a8f98")
GOLDEN_TURN = 0.381966  # hues this far apart never bunch up


def class_colour(number: int) -> str:
    if number < len(PALETTE):
        return PALETTE[number]
    channels = hls_to_rgb((0.7 + number * GOLDEN_TURN) % 1, 0.36 + number % 3 * 0.13, 0.5)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def tint(colour: str, strength: float) -> str:
    """The colour thinned with white: white at strength 0, itself at 1."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in channels).hex()
