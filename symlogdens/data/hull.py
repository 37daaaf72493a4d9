"""The outermost rows of two columns, which give the range of a whitened column."""

import heapq
from itertools import count

import numpy as np

from symlogdens.data.histogram import Floats

_MOST_VERTICES = 256
_SCREEN_VERTICES = 8
_SCREENED_ROWS = 2**13
_CACHED_ROWS = 2**14


def find_hull(first: Floats, second: Floats) -> Floats:
    """Return the vertices of two columns' convex hull, shape (k, 2); past 256, those that add most area."""
    if len(first) > 2 * _SCREENED_ROWS:
        outer = _screen(first, second)
        first, second = first[outer], second[outer]
    points = np.column_stack([first, second])
    with np.errstate(all="ignore"):
        return np.unique(points[_quickhull(points, _MOST_VERTICES)], axis=0) + 0.0


def _screen(first: Floats, second: Floats) -> np.ndarray:
    """Return which rows may be vertices: those outside a polygon of a few of the rows, and its corners."""
    pilot = np.arange(0, len(first), len(first) // _SCREENED_ROWS)
    outer = np.empty(len(first), dtype=bool)
    with np.errstate(all="ignore"):
        points = np.column_stack([first[pilot], second[pilot]])
        corners = _quickhull(points, _SCREEN_VERTICES)
        origin = points[corners[0]]
        polygon = points[corners] - origin
        normals = (np.roll(polygon, -1, axis=0) - polygon)[:, ::-1] * [-1, 1]
        offsets = (normals * polygon).sum(axis=1, keepdims=True)
        if len(corners) < 3:  # a line has no inside
            return np.ones(len(first), dtype=bool)
        shifted = np.empty((2, len(first[:_CACHED_ROWS])))
        for start in range(0, len(first), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            part = shifted[:, : len(outer[rows])]
            np.subtract(first[rows], origin[0], out=part[0])
            np.subtract(second[rows], origin[1], out=part[1])
            np.any(normals @ part > offsets, axis=0, out=outer[rows])
    outer[pilot[corners]] = True
    return outer


def _quickhull(points: Floats, most: int) -> list[int]:
    """Return the indices of up to `most` vertices, clockwise, taking first those that add most area."""
    if not len(points):
        return []
    first, second = points.T
    leftmost, rightmost = (np.flatnonzero(first == end) for end in (first.min(), first.max()))
    left, right = int(leftmost[second[leftmost].argmin()]), int(rightmost[second[rightmost].argmax()])
    polygon = list(dict.fromkeys([left, right]))
    edges: list[tuple[float, int, int, int, int, np.ndarray]] = []
    serial = count()

    def consider(start: int, stop: int, candidates: np.ndarray) -> None:
        across, up = points[stop] - points[start]
        areas = across * (second[candidates] - second[start]) - up * (first[candidates] - first[start])
        beyond = areas > 0
        if beyond.any():
            best = np.where(beyond, areas, 0).argmax()
            heapq.heappush(
                edges, (-areas[best], next(serial), start, int(candidates[best]), stop, candidates[beyond])
            )

    consider(left, right, np.arange(len(points)))
    consider(right, left, np.arange(len(points)))
    while edges and len(polygon) < most:
        _, _, start, vertex, stop, candidates = heapq.heappop(edges)
        polygon.insert(polygon.index(start) + 1, vertex)
        consider(start, vertex, candidates)
        consider(vertex, stop, candidates)
    return polygon
