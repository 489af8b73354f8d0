"""Reads YAML that anyone may have written, within limits."""

from pathlib import Path
from typing import Any

import yaml

from sumsep_cli.errors import InputError

MAX_BYTES = 200_000
MAX_VALUES = 100_000


def read_yaml(path: Path) -> Any:
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is too long for an experiment: the limit is {MAX_BYTES:,} bytes.")
    try:
        _check_nodes(yaml.compose(content, yaml.SafeLoader), path)
        return yaml.safe_load(content)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line} is not valid YAML: {error.problem}.") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply for an experiment.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from error


def _check_nodes(root: yaml.Node | None, path: Path) -> None:
    """Walks the document as its aliases expand it, before anything is built from it."""
    waiting, count = [root], 1
    while waiting:
        node = waiting.pop()
        children = []
        if isinstance(node, yaml.SequenceNode):
            children = node.value
        elif isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
            _refuse_repeated_keys(node, path)
        count += len(children)
        if count > MAX_VALUES:
            raise InputError(
                f"{path} expands to more than {MAX_VALUES:,} values, the limit for an experiment. "
                "Remove the aliases that refer to other aliases."
            )
        waiting += children


def _refuse_repeated_keys(node: yaml.MappingNode, path: Path) -> None:
    seen = set()
    for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
        if key.value in seen:
            line = key.start_mark.line + 1
            raise InputError(f"{path}, line {line}: {key.value!r} is given twice. Remove one.")
        seen.add(key.value)
