"""Bayesian linear regression in which criteria share their weights, and depart from them as far as the data say."""

from collections.abc import Mapping, Sequence

import numpy as np

from jurat.calibration.data import Array, mean_of, numbered

ROUNDS = 6
_PRIOR = {"one": 0.3, "level": 0.1, "own": 0.1, "overall": 0.1}
_WEAK_PRIOR = 0.02
"""The share of the target's variance that a set of features is expected to explain, before the data are seen."""


def solve(
    features: Mapping[str, Array], shared: Sequence[str], separate: Sequence[str], target: Array, groups: Array
) -> dict[str, Array]:
    """Each set of features' weights, by criterion. Features are by item, criterion and column; NaN is no target.

    Each set has one prior variance, and the errors of one item, and of one group, have a part in common: without
    that, six criteria rated by the same people would count as six times the evidence. All of these variances are
    found by MacKay's evidence updates.
    """
    known = ~np.isnan(target)
    items, criteria = target.shape
    unit = np.sqrt(mean_of(target**2)) + 1e-6
    y = np.nan_to_num(target) / unit
    sets = [(name, False) for name in shared] + [(name, True) for name in separate]
    sizes = [np.sqrt((features[name][known] ** 2).sum(1).mean() + 1e-4) for name, _ in sets]
    x = np.concatenate([features[name] / size for (name, _), size in zip(sets, sizes, strict=True)], 2)
    x = np.concatenate([x, y[:, :, None]], 2) * known[:, :, None]

    # `place` says where each criterion's columns stand among all the weights. The target goes last.
    places, set_of = [], list[int]()
    for index, (name, apart) in enumerate(sets):
        width = features[name].shape[2]
        places.append(len(set_of) + np.arange(width) + np.arange(criteria)[:, None] * width * apart)
        set_of += [index] * width * (criteria if apart else 1)
    place = np.concatenate([*places, np.full((criteria, 1), len(set_of))], 1)
    products, by_item = np.zeros((len(set_of) + 1,) * 2), np.zeros((items, len(set_of) + 1))
    for c in range(criteria):
        products[np.ix_(place[c], place[c])] += x[:, c].T @ x[:, c]
        by_item[:, place[c]] += x[:, c]

    group, cells = numbered(groups), known.sum(1)
    prior = np.array(
        [_WEAK_PRIOR if apart and name != "one" else _PRIOR.get(name, _WEAK_PRIOR) for name, apart in sets]
    )
    variance, noise, item_noise, group_noise = prior, 0.5, 0.2, 0.05
    for _ in range(ROUNDS):
        item_part = item_noise / (noise + cells * item_noise)
        kept = 1 - item_part * cells
        group_cells = np.bincount(group, cells * kept)
        group_part = group_noise / (noise + group_cells * group_noise)
        by_group = np.zeros((len(group_cells), by_item.shape[1]))
        np.add.at(by_group, group, by_item * kept[:, None])
        common = np.concatenate([by_item * np.sqrt(item_part)[:, None], by_group * np.sqrt(group_part)[:, None]])
        gram = (products - common.T @ common) / noise
        covariance = np.linalg.inv(gram[:-1, :-1] + np.diag(1 / variance[set_of]))
        weights = covariance @ gram[:-1, -1]

        used = np.bincount(set_of, 1 - np.diag(covariance) / variance[set_of], len(sets))
        variance = (np.bincount(set_of, weights**2, len(sets)) + 2 * prior) / (used + 2)
        errors = y - np.einsum("icp,cp->ic", x[:, :, :-1], weights[place[:, :-1]])
        of_group = group_part * np.bincount(group, errors.sum(1) * kept)
        of_item = item_part * (errors.sum(1) - cells * of_group[group])
        groups_used = (group_part * group_cells).sum()
        items_used = (item_part * cells * (1 - group_part[group] * kept * cells)).sum()
        left = ((errors - (of_group[group] + of_item)[:, None])[known] ** 2).sum()
        noise = (left + 0.5) / (max(known.sum() - groups_used - items_used - used.sum(), 1) + 1)
        item_noise = ((of_item**2).sum() + 0.2) / (items_used + 1)
        group_noise = ((of_group**2).sum() + 0.05) / (groups_used + 1)

    found = {name: np.zeros((criteria, columns.shape[2])) for name, columns in features.items()}
    for (name, _), where, size in zip(sets, places, sizes, strict=True):
        found[name] += weights[where] * unit / size
    return found
