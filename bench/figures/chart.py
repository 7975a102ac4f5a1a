"""Draws the zoo's ratios as bars, on a logarithmic scale: to the right of 1, fusec is faster."""

import math

ROW_HEIGHT, LABELS, DOUBLING = 20, 170, 120  # pixels
FASTER, SLOWER = "#2b6cb0", "#dd8a2e"


def chart(ratios: dict[str, float]) -> str:
    powers = [0, *map(math.log2, ratios.values())]
    least, most = math.floor(min(powers)), math.ceil(max(powers))
    one = LABELS - least * DOUBLING
    width, height = one + most * DOUBLING + 40, ROW_HEIGHT * (len(ratios) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for power in range(least, most + 1):
        x = one + power * DOUBLING
        parts.append(f'<path d="M{x} {ROW_HEIGHT}V{height - ROW_HEIGHT}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{height - 6}" text-anchor="middle">{2**power:g}x</text>')
    for row, (name, ratio) in enumerate(ratios.items(), start=1):
        y, length = ROW_HEIGHT * row + 3, DOUBLING * math.log2(ratio)
        colour = FASTER if ratio >= 1 else SLOWER
        parts.append(f'<path d="M{one} {y}h{length:.0f}v14H{one}z" fill="{colour}"/>')
        parts.append(f'<text x="8" y="{y + 11}">{name}</text>')
    return "\n".join([*parts, "</svg>\n"])
