"""The anatomical search, from the request to a page of images."""

import numpy as np

from brainseek.analysis import anatomy
from brainseek.analysis.expressions import parse, terms
from brainseek.api.analyses import AnatomyRequest, AnatomyResult, StainedImage
from brainseek.search.browsing import summary
from brainseek.search.index import Index
from brainseek.search.searching import first_of_groups


def search_anatomy(index: Index, request: AnatomyRequest) -> AnatomyResult:
    space, directory = index.required_space, index.directory
    expression = parse(request.expression, space)
    shares, stochastic, chosen = index.staining, directory.stochastic, directory.selected(request)
    surely, possibly = anatomy.evaluate(expression, shares, stochastic, space)
    slots = directory.by_name[(chosen & surely)[directory.by_name]]
    stained = {
        term.name: anatomy.staining_bounds(shares, stochastic, space, term.regions)[0] for term, _ in terms(expression)
    }
    wanted = [stained[term.name][slots] for term, helps in terms(expression) if helps]
    if wanted and not request.sparsest_first:
        slots = slots[np.argsort(-np.sum(wanted, axis=0), kind="stable")]
    else:
        slots = anatomy.sparsest_first(slots, shares, stochastic, space)
    if request.group_by:
        slots = slots[first_of_groups(directory.field(request.group_by).codes[slots])]
    page = slots[request.offset :][: request.limit]
    hits = [
        StainedImage(
            **vars(summary(directory, slot)),
            staining={name: round(float(share[slot]), 5) for name, share in stained.items()},
            overall=None if np.isnan(overall) else round(overall, 5),
            flies=int(directory.flies[slot]),
        )
        for slot, overall in zip(page.tolist(), anatomy.overall_staining(shares[page], space).tolist(), strict=True)
    ]
    undecided = int(np.count_nonzero(chosen & possibly & ~surely))
    note = f"Images left out because unimaged areas or stochastic labelling leave the answer open: {undecided:,}."
    more = len(slots) > request.offset + request.limit
    return AnatomyResult(
        space=space.name, hits=hits, total=len(slots), more=more, undecided=undecided, notes=[note] * bool(undecided)
    )
