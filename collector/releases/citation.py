"""How to name and cite a release."""

import re
from typing import Any

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "{": "(", "}": ")"}


def full_title(manifest: dict[str, Any]) -> str:
    edition = f"release {manifest['number']}" if manifest["number"] else "unreleased export"
    title = f"{manifest['title']}, {edition}"
    return f"{title} (synthetic)" if manifest["synthetic"] else title


def bibtex(manifest: dict[str, Any]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\~^{}&%$#_]", lambda found: LATEX.get(found[0], f"\\{found[0]}"), " ".join(text.split()))

    fields = {
        "title": f"{{{escaped(full_title(manifest))}}}",
        "author": escaped(manifest["creator"]),
        "year": manifest["date"][:4],
        "url": manifest["url"],
        "note": f"Collected with {manifest['software']}",
    }
    body = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@misc{{diptych-{manifest['date'][:4]}-{manifest['number'] or 'export'},\n{body}\n}}\n"
