"""A recipe as others may see it: without the secrets in its sources' addresses, and otherwise the same."""

import json

import yaml
from msgspec.structs import replace

from harness.credentials import without_credentials
from harness.recipe.port import Port
from harness.recipe.schema import Source


def public_source(source: Source) -> Source:
    return replace(
        source,
        url=tuple(map(without_credentials, source.url)),
        mirrors=tuple(map(without_credentials, source.mirrors)),
        git=source.git and without_credentials(source.git),
    )


def public_port(port: Port) -> Port:
    recipe = replace(port.recipe, source=tuple(map(public_source, port.recipe.source)))
    return replace(port, recipe=recipe, text=public_text(port))


def public_text(port: Port) -> str:
    """Addresses and comments lose their secrets. A script that only looks as if it held one must stay as it is."""
    text, recipe = port.text, port.recipe
    addresses = {address for source in recipe.source for address in (*source.url, *source.mirrors, source.git)}
    if without_credentials(text) == text and all(public_source(source) == source for source in recipe.source):
        return text
    pieces, done = [], 0
    for token in yaml.scan(text, yaml.SafeLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            scalar, clean = text[start:end], without_credentials(token.value)
            meaning = token.value.replace("${name}", recipe.name).replace("${version}", recipe.version)
            if meaning in addresses and clean != token.value:
                scalar = json.dumps(clean, ensure_ascii=False) + "\n" * (token.style in ("|", ">"))
            pieces += [without_credentials(text[done:start]), scalar]
            done = end
    return "".join([*pieces, without_credentials(text[done:])])
