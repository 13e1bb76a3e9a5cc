import pytest

from terrasift import InputError, settings
from terrasift.clusters.methods import METHODS
from terrasift.ground.terrain.families import FAMILIES


def keys(mapping, prefix=""):
    for name, value in mapping.items():
        yield prefix + name
        if isinstance(value, dict):
            yield from keys(value, f"{prefix}{name}.")


def load_text(tmp_path, text):
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    return settings.load(tmp_path / "study.yaml")


def test_defaults_schema_and_registries_are_in_step():
    schema = settings._schema()
    assert set(keys(settings.load())) == set(settings._keys(schema))
    features, clustering = (
        schema["properties"][n]["properties"] for n in ("features", "clustering")
    )
    assert features["families"]["items"]["enum"] == list(FAMILIES)
    assert clustering["methods"]["items"]["enum"] == list(METHODS)
    assert clustering["choose"]["properties"]["method"]["enum"] == [*METHODS, None]


def test_paths_are_relative_to_the_study_file_and_groups_merge(tmp_path):
    study = load_text(
        tmp_path, "\ufeffdem: tiles/*.tif\ngeology: map.gpkg\nsites:\nclustering: {k: 5}\n"
    )
    assert study["dem"] == [str(tmp_path / "tiles/*.tif")]
    assert study["geology"]["path"] == str(tmp_path / "map.gpkg")
    assert (study["geology"]["unit_field"], study["clustering"]["k"]) == ("Unit", [5])


@pytest.mark.parametrize(
    "text", ["clustering.choose=[kmeans, 4]", "clustering.choose={method: kmeans, k: 4}"]
)
def test_an_override_is_yaml(text):
    study = settings.load(overrides=[settings.parse_assignment(text)])
    assert study["clustering"]["choose"] == {"method": "kmeans", "k": 4}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        (": ", ":\N{NO-BREAK SPACE}"),
        ("size_km:", "Size KM :"),
        ("sites", "SITES"),
        ("12.5", "12,5"),
        ("12.5", "'12.5'"),
        ("seed: 3", 'seed: "3"'),
        ("false", "No"),
        ("kmeans", "KMeans"),
        ("'2014'", "2014"),
    ],
)
def test_a_study_file_as_people_type_it(tmp_path, old, new):
    clean = (
        "sites:\n  size_km: 12.5\nseed: 3\nnovelty: {power: false}\n"
        "clustering: {methods: [kmeans]}\ngeology: {layer: '2014'}\n"
    )
    assert old in clean
    assert load_text(tmp_path, clean.replace(old, new)) == load_text(tmp_path, clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sites: {size_kn: 3}", "unknown setting 'sites.size_kn'. Did you mean 'sites.size_km'"),
        ("size_km: 3", "Did you mean 'sites.size_km'"),
        ("seed: 3\nSeed: 4", "Did you mean 'seed'"),
        ("seed: 2024-13-45", "not valid YAML"),
        ("clustering:\n  k: 2,5", "such as \\[2, 3, 4"),
        ("novelty: {replicates: 1000000}", "from 1 to 9999"),
        ("sites: {size_km: '1,500'}", "decimal point"),
        ("sites: {size_km: .nan}", "'sites.size_km' cannot be"),
        ("clustering: {methods: [kmean]}", "one of: gmm, kmeans"),
        ("clustering: {k: [2, 9000]}", "from 1 to 50"),
        ("seed: 1\nseed: 2", "line 2.*duplicate"),
        ("sites:\n\tsize_km: 3", "not valid YAML at line 2"),
        ("- a", "not settings"),
        ("version: 4", "newer terrasift"),
    ],
)
def test_a_bad_study_file_is_named_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"study.yaml: .*{message}"):
        load_text(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "version: 1\nclustering: {methods: [ward]}\nnovelty: {replicates: 39}",
            "clustering: {spatial: false, methods: [ward]}\n"
            "features: {families: [drainage, relief, roughness, depressions, landforms]}",
        ),
        ("version: 2\nnovelty: {small_units: true, replicates: 39}", "version: 3"),
        ("version: 2\nnovelty: {replicates: 199}", "novelty: {replicates: 199}"),
        ("novelty: {small_units: false}", ""),
    ],
)
def test_an_earlier_study_file_becomes_an_ordinary_one(tmp_path, old, new):
    found = load_text(tmp_path, old)
    assert found == load_text(tmp_path, new) and found["version"] == 3
    assert found == settings.load(overrides=found.items())


def test_options_overrule_what_a_version_implies_and_are_not_migrated(tmp_path):
    (tmp_path / "study.yaml").write_text("version: 1")
    given = [("clustering.spatial", True), ("novelty.replicates", 39)]
    found = settings.load(tmp_path / "study.yaml", given)
    assert found["clustering"]["spatial"] and found["novelty"]["replicates"] == 39
    with pytest.raises(InputError, match="unknown setting"):
        settings.load(tmp_path / "study.yaml", [("novelty.small_units", False)])


def test_a_study_file_that_snakemake_has_read_is_migrated_too(tmp_path):
    config = {"version": 1, "novelty": {"replicates": 39, "small_units": True}}
    assert settings.load(overrides=config.items()) == load_text(tmp_path, "version: 1")
