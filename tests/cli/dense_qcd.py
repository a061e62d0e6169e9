"""docs/conventions.md in dense linear algebra, for tiny lattices. Fields are [t][z][y][x]..."""

import itertools

import numpy as np

GAMMA = {
    "x": np.array([[0, 0, 0, 1j], [0, 0, 1j, 0], [0, -1j, 0, 0], [-1j, 0, 0, 0]]),
    "y": np.array([[0, 0, 0, -1], [0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0]]),
    "z": np.array([[0, 0, 1j, 0], [0, 0, 0, -1j], [-1j, 0, 0, 0], [0, 1j, 0, 0]]),
    "t": np.array([[0, 0, 1, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0]]),
    "5": np.diag([1, 1, -1, -1]),
}
EPSILON = np.zeros((3, 3, 3))
for permutation in itertools.permutations(range(3)):
    EPSILON[permutation] = np.linalg.det(np.eye(3)[list(permutation)])


def gamma(name):
    product = np.eye(4)
    for letter in name.replace("1", "")[1::2]:
        product = product @ GAMMA[letter]
    return product


def dagger(matrices):
    return matrices.conj().swapaxes(-1, -2)


def ahead(field, mu, steps=1):
    return np.roll(field, -steps, axis=3 - mu)


def path(links, *steps):
    """The product of links from every site along (direction, +-1) steps."""
    product = np.broadcast_to(np.eye(3), links[..., 0, :, :].shape)
    for mu, step in reversed(steps):
        link = links[..., mu, :, :]
        product = (link if step > 0 else dagger(ahead(link, mu, -1))) @ ahead(product, mu, step)
    return product


def leaf(links, mu, nu, turn):
    sides = [(mu, 1), (nu, 1), (mu, -1), (nu, -1)]
    return path(links, *sides[turn:], *sides[:turn])


def plaquette(links):
    loops = [leaf(links, mu, nu, 0) for mu, nu in itertools.combinations(range(4), 2)]
    return np.einsum("...ii", np.array(loops)).real.mean() / 3


def hermitian_part(matrices):
    """The traceless part of (M - M^+) / 2i."""
    part = (matrices - dagger(matrices)) / 2j
    return part - np.einsum("...ii", part)[..., None, None] * np.eye(3) / 3


def theta(links, axes):
    potential = hermitian_part(links)
    parts = [potential[..., mu, :, :] for mu in range(axes)]
    divergence = sum(part - ahead(part, mu, -1) for mu, part in enumerate(parts))
    return (abs(divergence) ** 2).sum(axis=(-1, -2)).mean() / 3


def stout(links, rho):
    smeared = np.empty_like(links)
    for mu in range(4):
        sides = [(nu, step) for nu in range(4) for step in (1, -1) if nu != mu]
        staples = sum(path(links, (nu, step), (mu, 1), (nu, -step)) for nu, step in sides)
        link = links[..., mu, :, :]
        values, vectors = np.linalg.eigh(hermitian_part(rho * staples @ dagger(link)))
        smeared[..., mu, :, :] = (
            vectors * np.exp(1j * values)[..., None, :] @ dagger(vectors) @ link
        )
    return smeared


def place(colour, mu=0, steps=0):
    """The matrix on (site, colour) that takes a vector from `steps` along mu."""
    sites = np.arange(colour[..., 0, 0].size)
    matrix = np.zeros((sites.size, 3, sites.size, 3), complex)
    sources = ahead(sites.reshape(colour.shape[:4]), mu, steps).ravel()
    matrix[sites, :, sources, :] = colour.reshape(-1, 3, 3)
    return matrix.reshape(3 * sites.size, -1)


def forward_hops(links, twists):
    hops = []
    for mu, twist in enumerate(twists):
        link = links[..., mu, :, :].copy()
        np.moveaxis(link, 3 - mu, 0)[-1] *= np.exp(1j * np.pi * twist)
        hops.append(place(link, mu, 1))
    return hops


def dirac(links, mass, csw, twists):
    """The operator on (spin, site, colour)."""
    hops = forward_hops(links, twists)
    matrix = (4 + mass + 0j) * np.eye(4 * len(hops[0]))
    for mu, hop in enumerate(hops):
        g = GAMMA["xyzt"[mu]]
        matrix -= (np.kron(np.eye(4) - g, hop) + np.kron(np.eye(4) + g, dagger(hop))) / 2
        for nu in range(mu + 1, 4):
            q = sum(leaf(links, mu, nu, turn) for turn in range(4))
            matrix -= csw / 2 * np.kron(g @ GAMMA["xyzt"[nu]], place((q - dagger(q)) / 8))
    return matrix


def smear(links, twists, field, width, steps):
    """Of a field [t][z][y][x][sink spin][source spin][sink colour][source colour]."""
    hops = sum(hop + dagger(hop) for hop in forward_hops(links, twists[:3]))
    unit = np.eye(len(hops))
    matrix = np.linalg.matrix_power(unit + width**2 / (4 * steps) * (hops - 6 * unit), steps)
    matrix = matrix.reshape(-1, 3, len(hops) // 3, 3)
    return np.einsum("xayb,ystbc->xstac", matrix, field.reshape(-1, 4, 4, 3, 3)).reshape(
        field.shape
    )


def unit_source(weights):
    return np.einsum("...,st,ab->...stab", weights, np.eye(4), np.eye(3)) + 0j


def solve(matrix, source, cf=None):
    """With `cf`, on open boundaries: the first and last slices are left out of the system."""
    columns = source.reshape(-1, 4, 4, 3, 3).transpose(1, 0, 3, 2, 4).reshape(-1, 12)
    times = len(source)
    time = np.broadcast_to(
        np.arange(times)[:, None], (4, times, len(columns) // 4 // times)
    ).ravel()
    keep = np.full(time.shape, True)
    if cf is not None:
        matrix = matrix + (cf - 1) * np.diag((time == 1) | (time == times - 2))
        keep = (time > 0) & (time < times - 1)
    solution = np.zeros_like(columns)
    solution[keep] = np.linalg.solve(matrix[np.ix_(keep, keep)], columns[keep])
    return solution.reshape(4, -1, 3, 4, 3).transpose(1, 0, 3, 2, 4).reshape(source.shape)


def project(density, momenta, origin):
    """[momentum][t]...; the momenta need not be integers."""
    z, y, x = np.indices(density.shape[1:4])
    turns = [(at - origin[mu]) / at.shape[2 - mu] for mu, at in enumerate((x, y, z))]
    waves = np.exp(-2j * np.pi * np.einsum("ni,izyx->nzyx", momenta, np.array(turns)))
    return np.roll(np.einsum("nzyx,tzyx...->nt...", waves, density), -origin[3], axis=1)


def meson(channel, first, second):
    sink, source = (gamma(name) for name in channel.split("-"))
    left, right = GAMMA["5"] @ sink, source @ GAMMA["5"]
    return np.einsum("ps,...stab,tq,...pqab->...", left, first, right, second.conj(), optimize=True)


def nucleon(sign, up, down):
    """Wick's theorem, with the two ways of pairing the u quarks."""
    diquark = gamma("gygtg5")
    parity = (np.eye(4) + sign * GAMMA["t"]) / 2
    pair = np.einsum(
        "abc,def,pq,rs,...qsbe->...pracdf",
        EPSILON,
        EPSILON,
        diquark,
        diquark.conj(),
        down,
        optimize=True,
    )
    direct = np.einsum("...pracdf,...prad,hg,...ghcf->...", pair, up, parity, up, optimize=True)
    exchanged = np.einsum("...pracdf,...phaf,hg,...grcd->...", pair, up, parity, up, optimize=True)
    return direct - exchanged
