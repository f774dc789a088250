"""The Chinese font that comes with the package on Linux, where a system often has none."""

from importlib.util import find_spec


def bundled_font_folders() -> list[str]:
    package = find_spec("noto_cjk_sans_otc")
    return list((package and package.submodule_search_locations) or [])
