"""Chances as one signed float: `win` up to one half, and `win - 1` above it.

Both ends keep their full relative precision. +0 is a certain loss and -0 a certain win.
A *frame* is what has been subtracted from the chances of a turn: 0 or 1.
"""

import math

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.simd import Floats

# Near the end of float64's range digits are lost, so smaller chances are compared on this scale.
SMALLEST = 1e-290


def to_win(signed: Floats) -> Floats:
    return signed + np.signbit(signed)


def to_lose(signed: Floats) -> Floats:
    return ~np.signbit(signed) - signed


def from_chances(win: Floats, lose: Floats) -> Floats:
    return np.where(win <= lose, np.abs(win), -np.abs(lose))


def from_log_odds(log_odds: Floats) -> Floats:
    odds = np.exp(np.clip(log_odds, -600, 600))
    return from_chances(odds / (1 + odds), 1 / (1 + odds))


def better(a: Floats, b: Floats) -> Floats:
    return np.where(np.where(np.signbit(a) == np.signbit(b), a > b, np.signbit(a)), a, b)


def worths(opponent: Floats, frame: float | Floats) -> Floats:
    """`worth`, for arrays."""
    return (~np.signbit(opponent) - frame) - opponent


@helper
def frame_of(signed: float) -> float:
    return 0.5 - math.copysign(0.5, signed)


@helper
def from_frame(value: float, frame: float) -> float:
    """The signed chance of a value in a frame, held between a certain loss and a certain win."""
    sign = 1.0 - 2.0 * frame
    size = min(max(sign * value, 0.0), 1.0)
    if size > 0.5:
        return math.copysign(1.0 - size, -sign)
    return math.copysign(size, sign)


@helper
def worth(opponent: float, frame: float) -> float:
    """What it is worth, in a frame, to hand the dice to an opponent with this signed chance."""
    return (1.0 - frame_of(opponent) - frame) - opponent


@helper
def difference(a: float, b: float) -> float:
    """How much likelier a win is under `a` than under `b`."""
    return (frame_of(a) - frame_of(b)) + (a - b)


@helper
def relative_change(a: float, b: float) -> float:
    return abs(difference(a, b)) / max(abs(a), abs(b), SMALLEST)


@helper
def odds_ratio(new: float, old: float) -> float:
    """The factor by which the odds of a win have changed, or 1 where either is all but certain."""
    if min(abs(new), abs(old)) < SMALLEST:
        return 1.0
    return min(max(_odds(new) / _odds(old), 1e-100), 1e100)


@helper
def scale_odds(signed: float, ratio: float) -> float:
    frame, size = frame_of(signed), abs(signed)
    scaled = size / ratio if frame else size * ratio
    return from_frame(math.copysign(scaled / (scaled + (1.0 - size)), signed), frame)


@helper
def _odds(signed: float) -> float:
    return signed / (1.0 - signed) if signed > 0 else (1.0 + signed) / -signed
