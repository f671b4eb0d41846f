"""Reading a picture with RapidOCR's models."""

from itertools import groupby

import cv2
import numpy as np
from PIL import Image

from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.finding import Strip, find_strips
from extract.sources.documents.ocr.lines import Line
from extract.sources.documents.ocr.models import Pixels
from extract.sources.reading import Ocr


def read(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Line], int]:
    pixels = cv2.cvtColor(np.asarray(image), cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR)
    strips = find_strips(pixels)
    long = sorted(strips, key=lambda strip: -strip.length / strip.height)[:5]
    way = 90 if sum(45 < strip.angle < 225 for strip in long) > len(long) / 2 else 0
    strips = [
        strip.turned(90 * round((way - strip.angle) / 90)) if strip.length < 2 * strip.height else strip
        for strip in strips
    ]
    if sum(_score(_line(pixels, strip.turned(180))) - _score(_line(pixels, strip)) for strip in long[-2:]) > 0:
        way, strips = way + 180, [strip.turned(180) for strip in strips]
    turn = -way % 360 if may_turn else 0
    for _ in range(turn // 90):
        strips = [
            strip._replace(x=pixels.shape[0] - strip.y, y=strip.x, angle=(strip.angle + 90) % 360) for strip in strips
        ]
        pixels = cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE)
    return [_line(pixels, strip) for strip in strips], turn


def _score(line: Line) -> float:
    return sum(len(word.text) * (word.confidence or 0) ** 4 for word in line.words)


def _line(pixels: Pixels, strip: Strip) -> Line:
    width = max(16, round(strip.length / strip.height * 6) * 8)
    corners = [strip.at(x * strip.length / 2, y * strip.height / 2) for x, y in ((-1, -1), (1, -1), (-1, 1))]
    matrix = cv2.getAffineTransform(np.float32(corners), np.float32([(0, 0), (width, 0), (0, 48)]))
    cut = cv2.warpAffine(pixels, matrix, (width, 48), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    chances = models.chances_of_characters(cut)
    best, step = chances.argmax(axis=1), strip.length / len(chances)
    found = [
        (models.alphabet()[c], i, float(chances[i, c])) for i, c in enumerate(best) if c and (not i or best[i - 1] != c)
    ]
    words = []
    for is_space, run in groupby(found, key=lambda character: character[0].isspace()):
        if not is_space:
            texts, steps, sure = zip(*run, strict=True)
            words.append(
                _piece(strip, "".join(texts), (steps[0] - 0.3) * step, (steps[-1] + 1.3) * step, sum(sure) / len(sure))
            )
    is_legible = bool(found) and sum(character[2] for character in found) / len(found) > 0.8
    return Line(_piece(strip, "", 0, strip.length, 0), words, strip.length / strip.height, is_legible)


def _piece(strip: Strip, text: str, start: float, end: float, confidence: float) -> Piece:
    half = 0.4 * strip.height
    xs, ys = zip(
        *(strip.at(along - strip.length / 2, down) for along in (start, end) for down in (-half, half)), strict=True
    )
    return Piece(text, min(xs), min(ys), max(xs), max(ys), (strip.angle + 45) % 360 - 45, confidence=confidence)
