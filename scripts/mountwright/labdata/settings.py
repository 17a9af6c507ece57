"""What the lab has told this host, in /etc/labdata.conf. LABDATA_NAME in the environment comes first."""

import configparser
import os

from .failures import WrongInput


def setting(name: str) -> str:
    if given := os.environ.get(f"LABDATA_{name.upper()}"):
        return given
    path = os.environ.get("LABDATA_CONFIG", "/etc/labdata.conf")
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=["#", ";"])
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError):
        raise WrongInput(f"{path} is not `name = value` lines under [labdata], in UTF-8. Run site.yml.") from None
    return parser.get("labdata", name, fallback="").strip("\"'")
