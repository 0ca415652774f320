import json

import pytest

import corecircuit as cc
from corecircuit.motifs.dynamics.explore import explore_dynamics
from corecircuit.motifs.dynamics.result import Dynamics
from corecircuit.motifs.enrichment import measure_enrichment
from corecircuit.motifs.examples import sample_examples
from corecircuit.storage import read_json, read_table

TEST = {"permutations": 21, "backgrounds": ["connected"]}


def run(snakemake, folder, motifs, *arguments, **options):
    (folder / "config.json").write_text(json.dumps({"network": "net.topo", "seed": 3, "motifs": motifs}))
    return snakemake(folder, "motifs", *arguments, "--configfile", "config.json", **options)


@pytest.fixture(scope="module")
def finished(snakemake, random_network, tmp_path_factory):
    folder = tmp_path_factory.mktemp("motifs")
    network = random_network(4, 9, 28)
    cc.write_network(network, folder / "net.topo")
    motifs = {"enrichment": TEST, "enrichment_jobs": 2, "examples": {"motifs": ["misa"], "count": 1}}
    motifs["dynamics"] = {"sets": 200, "grid": 2}
    run(snakemake, folder, motifs)
    return folder, network, motifs


def test_the_workflow_gives_what_the_library_does(finished):
    folder, network, _ = finished
    results = folder / "results/net/motifs"
    assert read_json(results / "summary.json")["counts"] == cc.count_motifs(network).to_dict()
    assert read_table(results / "enrichment.tsv").equals(measure_enrichment(network, seed=3, **TEST).table)
    (example,) = sample_examples(network, "misa", seed=3, count=1).examples
    assert cc.read_network(results / "examples/misa_1.topo") == example.network
    assert (results / "report.html").read_text().count("<img") == 8


def test_the_workflow_models_the_examples_as_the_library_does(finished):
    folder, _, motifs = finished
    results = folder / "results/net/motifs"
    dynamics = explore_dynamics(cc.read_network(results / "examples/misa_1.topo"), 3, **motifs["dynamics"])
    assert Dynamics.load(results / "dynamics/systems/misa_1.json").systems.equals(dynamics.systems)
    (row,) = read_json(results / "summary.json")["dynamics"]["subnetworks"]
    assert row == {"subnetwork": "misa_1", **dynamics.summary()}
    assert read_json(results / "summary.json")["dynamics"]["devices"] == ["cpu"]
    assert "<rateRule" in (results / "dynamics/sbml/misa_1.xml").read_text()


def test_new_plots_rerun_no_model(snakemake, finished):
    folder, _, motifs = finished
    changed = motifs | {"dynamics": motifs["dynamics"] | {"plots": {"fold": 0.2}}}
    plan = run(snakemake, folder, changed, "--dry-run").stdout
    assert "rule plot_dynamics" in plan
    assert "rule explore_dynamics" not in plan


def test_new_examples_and_hours_rerun_no_count(snakemake, finished):
    folder, _, motifs = finished
    plan = run(snakemake, folder, motifs | {"examples": {"count": 3}, "max_hours": 5}, "--dry-run").stdout
    assert "rule sample_motifs" in plan
    assert "rule count_motifs" not in plan
    assert "rule permute_network" not in plan


def test_a_network_without_loops_gets_a_report(snakemake, drawn, tmp_path):
    cc.write_network(drawn("A>B B|C"), tmp_path / "net.topo")
    run(snakemake, tmp_path, {"enrichment": {"permutations": 0}})
    page = (tmp_path / "results/net/motifs/report.html").read_text()
    assert "0 positive and 0 negative loops" in page
    assert "Enrichment" not in page
    assert "no subnetwork to model" in page
