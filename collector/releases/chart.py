"""balance.svg: each label's share before and after. It is an SVG, since a datasheet is read without scripts."""

from html import escape

from collector.releases.columns import Manifest

COLOURS = {"before": "#bdbdbd", "after": "#12384d"}
FONT_SIZE, ROW_HEIGHT, LONGEST_BAR, ROOM_FOR_SHARE = 13, 34, 400, 60


def balance_chart(manifest: Manifest) -> str:
    shares = {
        moment: {key: count / max(each["annotations"], 1) for key, count in each["emotions"].items()}
        for moment, each in manifest["balance"].items()
    }
    keys = list(shares["after"])
    scale = LONGEST_BAR / max(0.01, *(share for each in shares.values() for share in each.values()))
    left = 12 + max(map(_room_for, keys))
    width, height = left + LONGEST_BAR + ROOM_FOR_SHARE, ROW_HEIGHT * (len(keys) + 1) + 6
    marks = [
        f'<text x="{left - 8}" y="{ROW_HEIGHT * row + 18}" text-anchor="end">{escape(key)}</text>'
        for row, key in enumerate(keys, 1)
    ]
    for place, (moment, colour) in enumerate(COLOURS.items()):
        marks.append(f'<rect x="{left + 90 * place}" y="8" width="12" height="12" fill="{colour}"/>')
        marks.append(f'<text x="{left + 90 * place + 17}" y="19">{moment}</text>')
        for row, share in enumerate(shares[moment].values(), 1):
            top, length = ROW_HEIGHT * row + 14 * place, share * scale
            marks.append(f'<rect x="{left}" y="{top}" width="{length:.1f}" height="13" fill="{colour}"/>')
            marks.append(f'<text x="{left + 5 + length:.1f}" y="{top + 11}" font-size="11">{share:.1%}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="sans-serif" font-size="{FONT_SIZE}"><title>The share of each emotion</title>'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{"".join(marks)}</svg>\n'
    )


def _room_for(key: str) -> int:
    """Estimate a key's width on the generous side, as the reader's font is unknown."""
    return sum(9 if "a" <= letter <= "z" and letter not in "mw" else FONT_SIZE + 1 for letter in key)
