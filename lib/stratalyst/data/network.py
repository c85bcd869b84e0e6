"""Gene networks, as undirected graphs without weights or self-loops."""

import re
from itertools import compress, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst.data import layout
from stratalyst.data.archives import unpacked
from stratalyst.data.cells import clean, decimal_mark, few, is_missing, is_number, key, spellings, to_number
from stratalyst.data.cohort import Account
from stratalyst.data.downloads import fetch
from stratalyst.data.genes import note_dates
from stratalyst.data.in_memory import FrameTable, open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.limits import LIMITS, check_limit
from stratalyst.data.spec import DEFAULT_NETWORK, NETWORKS, Options, reader_options
from stratalyst.data.tables import Table, column_named
from stratalyst.errors import InputError

_GENE_HEADING = re.compile(
    r"(officialsymbol|preferredname|gene|protein|node|interactor|symbol|source|target|from|to|entrez|participant|bait|prey|tf|v)"
    r"(gene|symbol|name|id|node|interactor)*[12ab]?"
)
_WEIGHT = re.compile(r"-?\d+[.,]\d+")
_SCORE = "combinedscore score weight confidence"
_STRING_CUT_OFF = 700
_HUMAN = "9606"


def read_network(source: str | Path | pd.DataFrame | nx.Graph = DEFAULT_NETWORK, **options: Any) -> nx.Graph:
    """A gene network from an edge list, a SIF, GraphML, STRING or BioGRID file, a frame, a graph or a name.

    Scores serve only ``min_score``, since NBS uses no weights. STRING's proteins get their gene names from
    the info file beside the links, or from ``network_info``, and its cut-off is 700 unless one is given.
    """
    given = reader_options(
        "read_network", "network min_score network_info decimal sheets", options | {"network": source}
    )
    with unpacked(given) as readable:
        return load_network(readable.network or DEFAULT_NETWORK, readable, Account())


def load_network(source: str | Path | InMemory, options: Options, account: Account) -> nx.Graph:
    if isinstance(source, str) and source.lower() in NETWORKS:
        source = fetch(NETWORKS[source.lower()])
    if isinstance(source, InMemory) and isinstance(source.value, nx.Graph):
        name, edges = "the network", _from_graph(source.value)
    elif isinstance(source, InMemory):
        name, edges = source.name, _from_table(FrameTable(source, has_ids=False), options, account)
    else:
        path = Path(source).expanduser()
        name, edges = path.name, _from_file(path, options, account)
    return _build(edges, edges.attrs.get("min_score", options.min_score), name, account)


def _from_graph(graph: nx.Graph) -> pd.DataFrame:
    check_limit("network genes", len(graph), "The network")
    alone = [(node, node, np.nan) for node in nx.isolates(graph)]
    edges = pd.DataFrame([*graph.edges(data="weight", default=np.nan), *alone], columns=["a", "b", "score"])
    return edges.astype({"a": str, "b": str}).assign(score=pd.to_numeric(edges["score"], errors="coerce"))


def _from_file(path: Path, options: Options, account: Account) -> pd.DataFrame:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if ".graphml" in suffixes:
        try:
            graph = nx.read_graphml(path)
        except (OSError, ParseError, nx.NetworkXError) as error:
            raise InputError(f"{path} cannot be read as GraphML: {error}") from error
        return _from_graph(nx.relabel_nodes(graph, nx.get_node_attributes(graph, "name")))
    # GENE1 and GENE2 may be made-up genes, so that pair alone does not mark out the header.
    ends = "source|target|(gene|node|protein)[1a]|(participant|officialsymbolinteractor)[ab]"
    table = Table(path, "|".join([*_SCORE.split(), ends]), options.sheets.get("network"))
    n_headings = sum(bool(_GENE_HEADING.fullmatch(key(name))) for name in table.header[:3:2])
    is_sif = ".sif" in suffixes and n_headings < 2
    return _from_sif(table) if is_sif else _from_table(table, options, account)


def _from_table(table: Table, options: Options, account: Account) -> pd.DataFrame:
    if table.find("officialsymbolinteractora") and table.find("organismidinteractora organisminteractora"):
        return _from_biogrid(table, options, account)
    if table.find("participanta") and table.find("participantb"):
        return _from_extended_sif(table)
    return _from_edge_list(table, options, account)


def _places(table: Table, *columns: str) -> list[int]:
    """The place of each of a format's columns, given as the keys that it may have."""
    names = [table.find(keys) or column_named(table.header, keys, "network", table.name) for keys in columns]
    return [table.header.index(name) for name in names]


def _from_biogrid(table: Table, options: Options, account: Account) -> pd.DataFrame:
    """Interactions within one species: human, or else the commonest. Scores are read only for ``min_score``."""
    ends = [f"officialsymbolinteractor{end}" for end in "ab"]
    species = [f"organismidinteractor{end} organisminteractor{end}" for end in "ab"]
    # Each paper scores in its own way, so a 0 here must not drop an edge as it does in other files.
    scored = [] if options.min_score is None else ["score"]
    a, b, first, second, *scores = map(pd.Series, table.coded(_places(table, *ends, *species, *scored)))
    own = _HUMAN if _HUMAN in first.cat.categories else first.mode()[0]
    within = (first == own) & (second == own)
    account.count(
        "Interactions with another species, dropped", (~within).sum(), f"BioGRID; organism {own} is kept"
    )
    score = pd.to_numeric(scores[0].astype(object), errors="coerce") if scores else np.nan
    return pd.DataFrame({"a": a, "b": b, "score": score})[within]


def _from_extended_sif(table: Table) -> pd.DataFrame:
    """Pathway Commons' form. It links chemicals too, and after the edges it describes each participant."""
    a, b = table.coded(_places(table, "participanta", "participantb"))
    edges = pd.DataFrame({"a": a, "b": b, "score": np.nan})
    edges = edges[~(edges["a"] == "PARTICIPANT").cummax()]
    is_chemical = [edges[end].str.upper().str.startswith("CHEBI:") for end in "ab"]
    return edges[~(is_chemical[0] | is_chemical[1])]


def _from_sif(table: Table) -> pd.DataFrame:
    """Each line is a gene, a kind of interaction and any number of partners, or else a gene alone."""
    cells = (map(clean, line.split("\t")) for line in table.all_lines())
    rows = ([cell for cell in row if cell and not _WEIGHT.fullmatch(cell)] for row in cells)
    pairs = ((row[0], b) for row in rows if row and row[0][0] != "#" for b in row[2:] or row[-1:])
    edges = list(islice(pairs, LIMITS["network edges"] + 1))
    check_limit("network edges", len(edges), table.name)
    return pd.DataFrame(edges, columns=["a", "b"]).assign(score=np.nan)


def _from_edge_list(table: Table, options: Options, account: Account) -> pd.DataFrame:
    header, head = table.header, table.head
    if len(header) < 2:
        raise InputError(
            f"{table.name} is not a network: each line needs two genes, and it starts {header[0]!r}."
        )
    columns = [{row[i] for row in head if not is_missing(row[i])} for i in range(len(header))]
    numeric = [bool(cells) and 2 * sum(map(is_number, cells)) > len(cells) for cells in columns]
    ends = [i for i, name in enumerate(header) if _GENE_HEADING.fullmatch(key(name))]
    below = [cell for i in ends for cell in columns[i]]
    if any(_GENE_HEADING.fullmatch(key(cell)) or re.fullmatch(r"(?i)gene\W?\d+", cell) for cell in below):
        ends = []  # The first row holds made-up genes, like the rows below it.
    titled = " " in header[0] + header[1] and not any(" " in cell for cell in columns[0] | columns[1])
    numbered = header[:2] == ["0", "1"] and not numeric[0]
    text_over_numbers = any(not is_number(top) and not is_missing(top) for top in compress(header, numeric))
    has_header = titled or numbered or text_over_numbers or len(ends) >= 2
    # Of more than two such columns, symbols are better than ids, and a pair like gene_a and gene_b is best.
    ends.sort(key=lambda i: (numeric[i], not key(header[i]).endswith(tuple("12ab"))))
    places = ends[:2] if len(ends) >= 2 else [0, 1]
    if len(ends) < 2 and len(header) > 2 and table.may_number_rows() and header[0] != "1":
        places, has_header = [1, 2], True
    elif len(ends) < 2 and len(header) > 2 and len(columns[1]) < len(columns[2]) and not numeric[2]:
        places = [0, 1] if columns[1] & (columns[0] | columns[2]) else [0, 2]  # SIF under another suffix.
    are_values = numeric[places[0]] != numeric[places[1]]  # As in an adjacency matrix, or a list with scores.
    if are_values or any(_WEIGHT.fullmatch(cell) for i in places for cell in columns[i]):
        raise InputError(
            f"{table.name} is not a list of edges: each line needs two genes, not {few(head[0])}."
        )
    if has_header and (score := table.find(_SCORE)):
        places.append(header.index(score))
    elif places == [0, 1] and numeric[2:] == [True]:
        places.append(2)
    a, b, *scores = table.coded(places, with_header=not has_header)
    edges = pd.DataFrame({"a": a, "b": b, "score": np.nan})
    used = [header[i] if has_header else f"column {i + 1}" for i in places]
    account.count("Network lines read", len(edges), f"{table.name}: {', '.join(used)}")
    if scores:
        cells, where = scores[0].categories, f"{table.name}, column {places[2] + 1} (the scores)"
        mark = options.decimal or decimal_mark(cells[:200], table.separator == ";", where)
        try:
            edges["score"] = np.array([to_number(cell, mark) for cell in cells])[scores[0].codes]
        except ValueError as error:
            raise InputError(f"{where}: {error}") from None
    if len(a) and all(re.fullmatch(r"\d+\.\S*[A-Za-z]\S*", name) for name in a.categories[:20]):
        names = _string_names(table.path, options, [*a.categories, *b.categories])
        edges = edges.assign(a=a.map(names, na_action=None), b=b.map(names, na_action=None))
        if options.min_score is None and scores:
            edges.attrs["min_score"] = _STRING_CUT_OFF
        elif options.min_score and options.min_score < 1 < edges["score"].max():
            edges.attrs["min_score"] = 1000 * options.min_score  # STRING's site shows 0.7 for its files' 700.
    return edges


def _string_names(links: Path, options: Options, proteins: list[str]) -> dict[str, str]:
    path = options.network_info or layout.string_info(links)
    if path is None:
        raise InputError(
            f"{links.name} names proteins by STRING's ids, such as {proteins[0]}. Put STRING's protein.info "
            "file beside it, or give its path as `network_info`."
        )
    info = open_table(path, "stringproteinid|proteinexternalid|preferredname")
    names = dict(zip(*info.coded([0, 1]), strict=True)) if len(info.header) > 1 else {}
    if unnamed := sorted(set(proteins) - names.keys()):
        raise InputError(
            f"`network_info`: {path.name} lacks {few(unnamed)}. Use the links' species and version."
        )
    return names


def _build(edges: pd.DataFrame, min_score: float | None, source: str, account: Account) -> nx.Graph:
    scores = edges["score"]
    if min_score is not None and not (scores >= min_score).any():
        held = f"scores from {scores.min():g} to {scores.max():g}" if scores.notna().any() else "no scores"
        raise InputError(f"No edge reaches the `min_score` of {min_score:g}: {source} has {held}.")
    strong = scores != 0 if min_score is None else scores >= min_score
    if not strong.all():
        account.count(
            "Network lines below the cut-off", (~strong).sum(), f"`min_score` {min_score or 'above 0'}"
        )
    edges = edges[strong]
    ends = [edges[end].astype("category").cat.remove_unused_categories().cat for end in "ab"]
    spelt = spellings(name for end in ends for name in end.categories if not is_missing(name))
    genes = pd.Index(sorted(set(spelt.values())))
    remedy = "Raise `min_score`, or use a smaller network."
    check_limit("network genes", len(genes), source, remedy)
    a, b = (genes.get_indexer([spelt.get(name) for name in end.categories])[end.codes] for end in ends)
    joined = (a != b) & (a >= 0) & (b >= 0)
    pairs = np.unique(np.minimum(a, b)[joined] * len(genes) + np.maximum(a, b)[joined])
    check_limit("network edges", len(pairs), source, remedy)
    if not len(pairs):
        raise InputError(f"{source} has no edge between two genes.")
    if (halves := (a < 0) | (b < 0)).any():
        account.count("Network lines that lack a gene", halves.sum())
    graph = nx.Graph(name=source)
    graph.add_nodes_from(genes)
    graph.add_edges_from(zip(*(genes.to_numpy()[end] for end in np.divmod(pairs, len(genes))), strict=True))
    note_dates(genes, account)
    return graph
