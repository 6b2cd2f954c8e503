"""From YAML to a frozen, typed port; distinfo, plist and the dependency graph."""
