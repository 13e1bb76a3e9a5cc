"""Ward's agglomeration in which only neighbours may merge, so that every node is connected.

scikit-learn's does the same in a Python loop, which is too slow to repeat for each null planet;
docs/benchmarks.md has the ratio.
"""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.runtime.compiled import kernel


@dataclass(frozen=True)
class Tree:
    """Nodes count from the sites to the last merge. Ground in several pieces has several roots.

    ``children`` has a row for each merge, in order, and the others one for each node. ``links``
    counts the pairs of neighbours within a node.
    """

    children: np.ndarray
    sizes: np.ndarray
    links: np.ndarray
    means: np.ndarray

    @property
    def sites(self) -> int:
        """How many sites there are."""
        return len(self.sizes) - len(self.children)

    def cut(self, count: int) -> np.ndarray:
        """Each site's segment, from 0, when ``count`` are left, or as few as can be."""
        merges = self.children[: max(self.sites - count, 0)]
        return np.unique(_roots(merges, self.sites), return_inverse=True)[1]

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each node starts, with the sites in a row in which every node is one run."""
        return _starts(self.children, self.sizes)

    def members(self, node: int) -> np.ndarray:
        """The sites under a node, in order."""
        offsets = self.starts[: self.sites] - self.starts[node]
        return np.flatnonzero((offsets >= 0) & (offsets < self.sizes[node]))


def grow_tree(
    x: np.ndarray,
    pairs: np.ndarray,
    compact: bool = False,
    sizes: np.ndarray | None = None,
    borders: np.ndarray | None = None,
) -> Tree:
    """Merge the two neighbours that add least to the sum of squares, until no two are left.

    With ``compact`` that cost is divided by their common border, in widths of the smaller. A
    ribbon of mixed sites along a contact then joins one side, and is no terrain of its own.

    Rows may be groups of ``sizes`` sites, with ``borders`` pairs of sites across each pair of rows.
    """
    sizes = np.ones(len(x), np.int64) if sizes is None else sizes
    borders = np.ones(len(pairs), np.int64) if borders is None else borders
    x, pairs = np.ascontiguousarray(x, dtype=float), np.ascontiguousarray(pairs)
    return Tree(*_grow(x, pairs, compact, sizes, np.repeat(borders, 2)))


@kernel()
def _grow(
    x: np.ndarray, pairs: np.ndarray, compact: bool, first_sizes: np.ndarray, shared: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The heap holds one pair for each node: its cheapest when it was last looked at.

    The cheapest pair of all is always there, as the younger of its two nodes has seen the other.
    """
    n = len(x)
    means, sizes = np.empty((2 * n, x.shape[1])), np.ones(2 * n, np.int64)
    means[:n], sizes[:n] = x, first_sizes
    children, parent, seen = np.empty((n, 2), np.int64), np.arange(2 * n), np.full(2 * n, -1)
    # Each node's neighbours are a linked list of half-edges, so that two lists join at no cost.
    target, following = pairs.ravel().copy(), np.full(pairs.size, -1)
    head, tail = np.full(2 * n, -1), np.full(2 * n, -1)
    links, kept = np.zeros(2 * n, np.int64), np.empty(2 * n, np.int64)
    for edge in range(pairs.size):
        owner = target[edge ^ 1]
        following[edge], head[owner] = head[owner], edge
        if tail[owner] < 0:
            tail[owner] = edge
    heap = [(0.0, 0, 0) for _ in range(0)]
    looked, made = 0, n
    while looked < n or heap:
        if looked < n:
            node = looked
        else:
            _, node, other = heapq.heappop(heap)
            if parent[node] != node:
                continue
            if parent[other] == other:
                children[made - n, 0], children[made - n, 1] = node, other
                parent[node] = parent[other] = made
                sizes[made] = sizes[node] + sizes[other]
                links[made] = links[node] + links[other]
                share = sizes[other] / sizes[made]
                for f in range(x.shape[1]):
                    means[made, f] = means[node, f] + share * (means[other, f] - means[node, f])
                head[made], following[tail[node]] = head[node], head[other]
                node, made = made, made + 1
        looked, inner = looked + 1, 0
        last, edge = -1, head[node]
        while edge >= 0:
            other = target[edge]
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            if other == node:
                inner += shared[edge]
            elif seen[other] == looked:
                shared[kept[other]] += shared[edge]
            else:
                seen[other], kept[other], target[edge] = looked, edge, other
                if last < 0:
                    head[node] = edge
                else:
                    following[last] = edge
                last = edge
            edge = following[edge]
        links[node] += inner // 2
        if last >= 0:
            following[last], tail[node] = -1, last
            lowest, best, edge = np.inf, -1, head[node]
            while edge >= 0:
                cost = _cost(means, sizes, node, target[edge])
                if compact:
                    cost *= np.sqrt(min(sizes[node], sizes[target[edge]])) / shared[edge]
                if cost < lowest:
                    lowest, best = cost, target[edge]
                edge = following[edge]
            heapq.heappush(heap, (lowest, node, best))
    return children[: made - n], sizes[:made], links[:made], means[:made]


@kernel(fastmath={"reassoc"})
def _cost(means: np.ndarray, sizes: np.ndarray, a: int, b: int) -> float:
    squares = 0.0
    for f in range(means.shape[1]):
        squares += (means[a, f] - means[b, f]) ** 2
    # Where nothing varies, the smallest merge first, and no node grows to touch all others.
    return (squares + 1e-200) * sizes[a] * sizes[b] / (sizes[a] + sizes[b])


@kernel()
def _roots(children: np.ndarray, sites: int) -> np.ndarray:
    root = np.arange(sites + len(children))
    for merge in range(len(children) - 1, -1, -1):
        root[children[merge, 0]] = root[children[merge, 1]] = root[sites + merge]
    return root[:sites]


@kernel()
def _starts(children: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    starts, sites, end = np.full(len(sizes), -1), len(sizes) - len(children), 0
    for node in range(len(sizes) - 1, -1, -1):
        if starts[node] < 0:
            starts[node], end = end, end + sizes[node]
        if node >= sites:
            first, second = children[node - sites]
            starts[first], starts[second] = starts[node], starts[node] + sizes[first]
    return starts
