"""The lock file and the conda files pin everything, and agree with pyproject.toml."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def test_the_lock_pins_every_dependency_and_names_no_index(pytestconfig):
    lock = (pytestconfig.rootpath / "requirements.lock").read_text()
    assert "://" not in lock
    pins = [Requirement(line) for line in lock.splitlines() if not line.startswith("#")]
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}

    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    for need in (Requirement(line) for group in groups for line in group):
        if need.name != project["name"]:
            assert versions[canonicalize_name(need.name)] in need.specifier, need


def test_a_conda_package_has_one_version_in_every_rule(pytestconfig):
    files = (pytestconfig.rootpath / "envs").glob("*.yaml")
    environments = [yaml.safe_load(file.read_text()) for file in files]
    assert {tuple(each["channels"]) for each in environments} == {("conda-forge",)}
    needs = [need for each in environments for need in each["dependencies"]]
    pins = {tuple(need.split("=")) for need in needs if isinstance(need, str)}
    assert len(dict(pins)) == len(pins)
    from_pip = {pin for need in needs if isinstance(need, dict) for pin in need["pip"]}
    assert from_pip <= set((pytestconfig.rootpath / "requirements.lock").read_text().split())
