"""Ward's agglomeration in which only neighbours may merge, so that every node is connected.

scikit-learn's does the same in a Python loop, which is too slow to repeat for each null planet;
benchmarks/segmenting.py measures the ratio.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.clusters.prefetch import prefetch
from terrasift.runtime.compiled import kernel

# The work on fewer sites stays in the processor's cache. On more, it would mostly wait for memory.
MOST_CACHED_SITES = 8000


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
        roots = _roots(merges, self.sites)
        return (np.bincount(roots) > 0).cumsum()[roots] - 1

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
    fewest: int = 1,
) -> Tree:
    """Merge the two neighbours that add least to the sum of squares, down to the ``fewest`` nodes.

    With ``compact`` that cost is divided by their common border, in widths of the smaller. A
    ribbon of mixed sites along a contact then joins one side, and is no terrain of its own.

    Rows may be groups of ``sizes`` sites, with ``borders`` pairs of sites across each pair of rows.
    """
    nodes = 2 * len(x)
    means = np.empty((nodes, x.shape[1]))
    means[: len(x)] = x
    every = np.ones(nodes, np.int64)
    every[: len(x)] = 1 if sizes is None else sizes
    # NumPy's large arrays lie in large pages of memory, which are quicker to leap about in.
    edges = np.empty((3 * pairs.size, 2), np.uint32)
    spans, work = np.split(np.empty(5 * nodes, np.uint32), [2 * nodes])
    spans = spans.reshape(nodes, 2)
    shared = np.ones(len(pairs), np.int64) if borders is None else borders
    _list_edges(pairs.astype(np.int64, copy=False).ravel(), shared, edges, spans)
    children, links = _grow(edges, spans, work.reshape(3, nodes), compact, means, every, fewest)
    return Tree(children, every[: len(links)], links, means[: len(links)])


@kernel(error_model="numpy", fastmath={"reassoc"})
def _grow(
    edges: np.ndarray,
    spans: np.ndarray,
    work: np.ndarray,
    compact: bool,
    means: np.ndarray,
    sizes: np.ndarray,
    fewest: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The children and links. ``means`` and ``sizes`` are the rows', with room for the merges'.

    The heap holds one pair for each node: its cheapest when it was last looked at. The cheapest
    pair of all is always there, as the younger of its two nodes has seen the other.
    """
    n = len(sizes) // 2
    d = means.shape[1]
    is_large = n > MOST_CACHED_SITES
    children, links = np.empty((n, 2), np.int64), np.empty(2 * n, np.int64)
    # Unsigned indexes spare the test for counting from the end.
    parent, place, cheapest = work[0], work[1], work[2]
    for i in range(2 * n):
        parent[i], place[i], links[i] = i, 0, 0
    first_edges = len(edges) // 3
    end = np.int64(first_edges)
    # A key is a cost's bits, of which the last few give way to its node. Both sort as integers.
    heap, costs, mask = np.empty(n + 2, np.int64), np.empty(1), 1
    bits, waiting, looked, made = costs.view(np.int64), 0, 0, n
    while mask < 2 * n:
        mask = 2 * mask + 1
    while looked < n or (waiting and made < 2 * n - fewest):
        node = first = second = np.uint32(looked)
        if looked >= n:
            node = first = second = np.uint32(_pop(heap, waiting) & mask)
            waiting -= 1
            if is_large and waiting > 2:
                # The top of the heap is likely to come next, and one of its children after that.
                for rank in (2, 3):
                    soon = heap[rank] & mask
                    prefetch(parent, soon)
                    prefetch(cheapest, soon)
                    prefetch(spans, 2 * soon)
                soon = heap[1] & mask
                prefetch(edges, 2 * spans[soon, 0])
                prefetch(edges, 2 * spans[soon, 1])
                for merging in (soon, np.int64(cheapest[soon])):
                    prefetch(parent, merging)
                    prefetch(spans, 2 * merging)
                    prefetch(sizes, merging)
                    prefetch(links, merging)
                    prefetch(means, merging * d)
                    prefetch(means, merging * d + d - 1)
            if parent[node] != node:
                continue
            other = cheapest[node]
            prefetch(edges, 2 * spans[other, 0])
            if parent[other] == other:
                if end > 2 * first_edges:
                    end = _close_up(edges, spans, parent[:made])
                children[made - n, 0], children[made - n, 1] = node, other
                parent[node] = parent[other] = made
                sizes[made] = sizes[node] + sizes[other]
                links[made] = links[node] + links[other]
                share = sizes[other] / sizes[made]
                for f in range(means.shape[1]):
                    means[made, f] = means[node, f] + share * (means[other, f] - means[node, f])
                second, node, made = other, np.uint32(made), made + 1
        # Its edges are listed afresh, one to each neighbour. A new node's go after all others.
        looked, inner = looked + 1, 0
        start = stop = np.uint64(spans[node, 0] if first == second else end)
        if is_large and looked > n:
            for part in (first, second):
                for edge in range(np.uint64(spans[part, 0]), np.uint64(spans[part, 1])):
                    prefetch(parent, edges[edge, 0])
                    prefetch(place, edges[edge, 0])
        for turn in range(1 + (first != second)):
            part = second if turn else first
            for edge in range(np.uint64(spans[part, 0]), np.uint64(spans[part, 1])):
                other, border = edges[edge, 0], edges[edge, 1]
                while parent[other] != other:
                    parent[other] = parent[parent[other]]
                    other = parent[other]
                if is_large:
                    prefetch(sizes, other)
                    prefetch(means, other * d)
                    prefetch(means, other * d + d - 1)
                at = np.uint64(place[other])
                if other == node:
                    inner += border
                elif (start <= at) & (at < stop) and edges[at, 0] == other:
                    edges[at, 1] += border
                else:
                    place[other], edges[stop, 0], edges[stop, 1] = stop, other, border
                    stop += np.uint64(1)
        spans[node, 0], spans[node, 1] = start, stop
        end = end if first == second else np.int64(stop)
        links[node] += inner // 2
        if stop > start:
            lowest, best = np.inf, edges[start, 0]
            for edge in range(start, stop):
                # Where nothing varies, the smallest merge first, and no node touches all others.
                other, squares = edges[edge, 0], 1e-200
                for f in range(means.shape[1]):
                    squares += (means[node, f] - means[other, f]) ** 2
                own, theirs = float(sizes[node]), float(sizes[other])
                width, length = (np.sqrt(min(own, theirs)), edges[edge, 1]) if compact else (1.0, 1)
                cost = squares * own * theirs * width / ((own + theirs) * length)
                if cost < lowest:
                    lowest, best = cost, other
            costs[0], cheapest[node], waiting = lowest, best, waiting + 1
            _rise(heap, np.uint64(waiting), bits[0] & ~mask | node)
    return children[: made - n], links[:made]


@kernel()
def _list_edges(
    pairs: np.ndarray, shared: np.ndarray, edges: np.ndarray, spans: np.ndarray
) -> None:
    """Fill the first third of ``edges`` with a neighbour and a border, and give each node its span.

    On a large study, linked lists would wait on memory at every edge.
    """
    n = len(spans) // 2
    for node in range(n):
        spans[node, 1] = 0
    for i in range(pairs.size):
        spans[pairs[i], 1] += 1
    end = 0
    for node in range(n):
        end += spans[node, 1]
        spans[node, 0] = spans[node, 1] = end
    for i in range(pairs.size):
        spans[pairs[i ^ 1], 0] -= 1
        at = spans[pairs[i ^ 1], 0]
        edges[at, 0], edges[at, 1] = pairs[i], shared[i >> 1]


@kernel()
def _close_up(edges: np.ndarray, spans: np.ndarray, parent: np.ndarray) -> int:
    """Drop the edges of merged nodes. Returns how many are left."""
    end = 0
    for node in range(len(parent)):
        if parent[node] == node:
            start = end
            for edge in range(spans[node, 0], spans[node, 1]):
                edges[end, 0], edges[end, 1] = edges[edge, 0], edges[edge, 1]
                end += 1
            spans[node, 0], spans[node, 1] = start, end
    return end


@kernel()
def _rise(heap: np.ndarray, place: np.uint64, key: int) -> None:
    """Put a key in the empty ``place`` of a heap that counts from 1, or as far above as it goes."""
    one = np.uint64(1)
    while place > one and heap[place >> one] > key:
        heap[place], place = heap[place >> one], place >> one
    heap[place] = key


@kernel()
def _pop(heap: np.ndarray, count: int) -> int:
    """The least of ``count`` keys. Its gap sinks to the bottom first, which needs no branch."""
    least, one, child = heap[1], np.uint64(1), np.uint64(2)
    while child < np.uint64(count):
        prefetch(heap, child << np.uint64(2))
        child += np.uint64(heap[child + one] < heap[child])
        heap[child >> one], child = heap[child], child << one
    _rise(heap, child >> one, heap[count])
    return least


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
