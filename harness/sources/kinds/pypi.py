"""`pypi:`, a source distribution on pip's indexes."""


def versions_on_pypi(name: str) -> list[str]:
    from harness.sources.pypi import source_distributions

    return [str(package.version) for package in source_distributions(name) if not package.is_yanked]
