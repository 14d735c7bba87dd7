"""A config file that cannot be read is named with its cause, since it may hold a privacy rule."""

import os

import pytest

from agentlearnd.config.settings import MAX_CONFIG_BYTES, load_settings
from agentlearnd.core.errors import UserError

FAULTS = {
    "not a regular file": os.mkfifo,  # Opening it would hang.
    "larger than the limit": lambda path: path.write_text("#" * (MAX_CONFIG_BYTES + 1)),
    "not UTF-8": lambda path: path.write_text("[learning]\n", encoding="utf-16"),
    "Too many levels": lambda path: path.symlink_to(path),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_the_refusal_names_the_file_and_the_cause(tmp_path, cause):
    path = tmp_path / "config.toml"
    FAULTS[cause](path)
    with pytest.raises(UserError, match=f"config.toml: {cause}"):
        load_settings(path)
