#!/usr/bin/env python3
"""Takes a picture of the real screen, as SVG on standard output.

usage: picture.py [--light] WIDTHxHEIGHT 'KEY KEY...' ARGUMENT...
Keys go by tmux's names; any other word is typed.
"""
import html
import pathlib
import re
import sys
import time
import unicodedata

from screen import Screen

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
BASIC = ["#000000", "#cd3131", "#0dbc79", "#c9a400", "#2472c8", "#bc3fbc", "#11a8cd", "#e5e5e5"]
SHADES = {"░": 0.3, "▒": 0.65}


def colour(number):
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    steps = [(number - 16) // weight % 6 for weight in (36, 6, 1)]
    return "#" + "".join(f"{step and 55 + 40 * step:02x}" for step in steps)


def restyle(style, parameters):
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 0:
            style.clear()
        elif code in (1, 7):
            style[code] = True
        elif code in (22, 27):
            style.pop({22: 1, 27: 7}[code], None)
        elif 30 <= code < 50:
            digit = code % 10
            number = (next(codes), next(codes))[1] if digit == 8 else digit
            style["ink" if code < 40 else "paper"] = None if digit == 9 else colour(number)


def cells(capture, ink, paper):
    """Each character's column, line, ink, paper and boldness."""
    style = {}
    for y, line in enumerate(capture.split("\n")):
        x = 0
        for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not character:
                restyle(style, parameters)
                continue
            colours = [style.get("ink") or ink, style.get("paper") or paper]
            yield character, x, y, *(reversed(colours) if style.get(7) else colours), style.get(1)
            x += 2 if unicodedata.east_asian_width(character) in "WF" else 1


def shape(character):
    """The left, top, width and height within its cell of a character that is a plain block."""
    if "▁" <= character <= "█":
        height = (ord(character) - ord("▁") + 1) / 8
        return 0, 1 - height, 1, height
    if "▉" <= character <= "▏":
        return 0, 0, (ord("▏") - ord(character) + 1) / 8, 1
    lines = {"─": (0, 8 / 18, 1, 1 / 18), "━": (0, 7 / 18, 1, 3 / 18), "│": (4 / 9, 0, 1 / 9, 1)}
    return (0, 0, 1, 1) if character in SHADES else lines.get(character)


def svg(capture, width, height, light=False):
    ink, paper = ("#1c1c1c", "#ffffff") if light else ("#d8d8d8", "#14161a")
    boxes, texts = {}, {}

    def box(layer, x, y, left, top, wide, tall):
        boxes.setdefault(layer, []).append(
            f"M{MARGIN + (x + left) * CELL_WIDTH:g} {MARGIN + (y + top) * CELL_HEIGHT:g}"
            f"h{wide * CELL_WIDTH:g}v{tall * CELL_HEIGHT:g}h{-wide * CELL_WIDTH:g}z")

    for character, x, y, fore, back, bold in cells(capture, ink, paper):
        if back != paper:
            box((0, back, 1), x, y, 0, 0, 1, 1)
        if block := shape(character):
            box((1, fore, SHADES.get(character, 1)), x, y, *block)
        elif character != " ":
            texts.setdefault((fore, bold), []).append(
                f'<text x="{MARGIN + x * CELL_WIDTH}" y="{MARGIN + y * CELL_HEIGHT + 14}">'
                f"{html.escape(character)}</text>")
    size = f'width="{width * CELL_WIDTH + 2 * MARGIN}" height="{height * CELL_HEIGHT + 2 * MARGIN}"'
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-size="15" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
        f'<rect {size} rx="6" fill="{paper}"/>',
        *(f'<path fill="{fill}" opacity="{opacity}" d="{"".join(parts)}"/>'
          for (_, fill, opacity), parts in sorted(boxes.items())),
        *(f'<g fill="{fill}" font-weight="{"bold" if bold else "normal"}">{"".join(parts)}</g>'
          for (fill, bold), parts in texts.items()),
        "</svg>"])


def main(arguments):
    light = arguments[:1] == ["--light"]
    if len(arguments) < 3 + light:
        sys.exit(__doc__)
    size, keys, *rest = arguments[light:]
    width, height = map(int, size.split("x"))
    with Screen(width, height) as screen:
        screen.start(*(path.resolve() if (path := pathlib.Path(word)).exists() else word
                       for word in rest))
        screen.expect("events")
        for key in keys.split():
            screen.keys(key)
            time.sleep(0.1)
            screen.expect("lttngtop")
        print(svg(screen.text(colours=True), width, height, light))


if __name__ == "__main__":
    main(sys.argv[1:])
