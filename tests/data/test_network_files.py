"""Every network format gives the same plain graph."""

import networkx as nx
import pytest

import stratalyst as st


def edges(graph):
    return sorted("-".join(sorted(edge)) for edge in graph.edges)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.tsv", "A\tB\nB\tC\nC\tB\nC\tC\n"),
        ("spaces.txt", "A  B 0.5\nb C 0.25\nA C 0\n"),
        ("header.csv", "gene1,gene2\nA,B\nB,C\n"),
        ("unknown.csv", "left;right;strength\nA;B;0,5\nB;C;2\n"),
        ("indexed.csv", ",source,target,weight\n0,A,B,1\n1,B,C,1\n"),
        ("export.tsv", "#node1\tnode2\tnode1_string_id\tcombined_score\nA\tB\t9.x\t0.5\nB\tC\t9.y\t0.9\n"),
        ("sources.csv", "source,gene_a,gene_b\nours,A,B\ntheirs,B,C\n"),
        ("fan.sif", "B pp A C\n"),
        ("sif.txt", "A\tbinds\tB\nB\tbinds\tC\nC\tbinds\tB\n"),
    ],
)
def test_formats(write, name, text):
    graph = st.read_network(write(name, text))
    assert (edges(graph), list(graph)) == (["A-B", "B-C"], ["A", "B", "C"])


@pytest.mark.parametrize("names", [["GENE1", "GENE2", "GENE3"], ["1", "2", "3"], ["node1", "node2", "node3"]])
def test_a_first_edge_is_not_taken_for_a_header(write, names):
    assert st.read_network(write("n.tsv", "{0}\t{1}\n{1}\t{2}\n".format(*names))).number_of_edges() == 2


def test_a_graph_is_copied_and_made_plain(tmp_path):
    given = nx.MultiDiGraph(
        [(1, 2, {"weight": 0.9}), (2, 1, {"weight": 0.9}), (2, 3, {"weight": 0.1}), (3, 3)]
    )
    assert edges(st.read_network(given)) == ["1-2", "2-3"]
    assert edges(st.read_network(given, min_score=0.5)) == ["1-2"]
    assert given.number_of_edges() == 4
    nx.write_graphml(given, tmp_path / "n.graphml")
    assert edges(st.read_network(tmp_path / "n.graphml")) == ["1-2", "2-3"]


def test_string_links_get_their_names_and_a_cut_off(write):
    links = write(
        "9.protein.links.v1.txt.gz", "protein1 protein2 combined_score\n9.p1 9.p2 700\n9.p2 9.p3 699\n"
    )
    with pytest.raises(st.InputError, match="`network_info`"):
        st.read_network(links)
    write("9.protein.info.v1.txt.gz", "#string_protein_id\tpreferred_name\n9.p1\tA\n9.p2\tB\n9.p3\tC\n")
    assert edges(st.read_network(links)) == edges(st.read_network(links, min_score=0.7)) == ["A-B"]
    assert edges(st.read_network(links, min_score=400)) == ["A-B", "B-C"]
    with pytest.raises(st.InputError, match="scores from 699 to 700"):
        st.read_network(links, min_score=900)


@pytest.mark.parametrize("text", ["A\nB\n", "A,0.5\nB,0.7\n"])
def test_a_list_of_genes_is_not_a_network(write, text):
    with pytest.raises(st.InputError, match="each line needs two genes"):
        st.read_network(write("n.csv", text))
