import io
import os
import shutil
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from collector.core.errors import InputError
from collector.models import Embedding, Painting
from collector.pictures.renditions import LARGE, MEDIUM, THUMBNAIL
from tests.support.gallery import import_rows
from tests.support.importing import render, store


def save(path, image=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (image or Image.new("RGB", (60, 40), "red")).save(path, **options)
    return path


def scene(seed, size=(320, 240)):
    """Patches of colour, which differ by seed."""
    patches = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(patches).resize(size, Image.Resampling.BICUBIC)


def shown(path, rendition=LARGE):
    return Image.open(io.BytesIO(render(path)[1][rendition]))


def png_claiming(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6))) + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("a.JPG", Image.new("RGB", (60, 40), (200, 30, 30)), (200, 30, 30)),
        ("a.jpeg", Image.new("L", (60, 40), 90), (90, 90, 90)),
        ("a.jpg", Image.new("CMYK", (60, 40), (0, 255, 255, 0)), (255, 0, 0)),
        ("a.tif", Image.new("CMYK", (60, 40), (255, 0, 255, 0)), (0, 255, 0)),
        ("a.png", Image.fromarray(np.full((40, 60), 0x4040, np.uint16)), (64, 64, 64)),
        ("a.TIFF", Image.fromarray(np.full((40, 60), 0x8080, np.uint16)), (128, 128, 128)),
        ("a.png", Image.new("RGBA", (60, 40), (0, 0, 0, 0)), (255, 255, 255)),
        ("a.png", Image.new("LA", (60, 40), (0, 128)), (127, 127, 127)),
        ("a.png", Image.new("RGB", (60, 40), (0, 0, 255)).convert("P"), (0, 0, 255)),
        ("a.WebP", Image.new("RGB", (60, 40), (20, 120, 220)), (20, 120, 220)),
        *[
            (f"a.{suffix}", Image.new("RGB", (60, 40), (20, 120, 220)), (20, 120, 220))
            for suffix in ("HEIC", "avif", "jfif", "gif", "bmp", "jp2", "j2k")
        ],
    ],
)
def test_every_kind_of_file_keeps_its_colour(tmp_path, name, image, colour):
    assert shown(save(tmp_path / name, image)).getpixel((30, 20)) == pytest.approx(colour, abs=4)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png", "a.webp", "a.heic", "a.avif"])
def test_exif_rotation_is_applied_and_metadata_is_dropped(tmp_path, name):
    image = Image.new("RGB", (60, 40), "white")
    image.paste("black", (0, 0, 30, 40))
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "The secret title"
    path = save(tmp_path / name, image, exif=exif.tobytes() if name == "a.heic" else exif)
    upright = shown(path)
    assert upright.size == (40, 60)
    assert upright.getpixel((20, 5))[0] < 30 < 220 < upright.getpixel((20, 55))[0]
    assert not any(b"secret" in data for data in render(path)[1].values())


def test_renditions_are_whole_and_never_enlarged(tmp_path):
    path = save(tmp_path / "a.png", Image.new("RGB", (3000, 1000)))
    assert [shown(path, each).size for each in (THUMBNAIL, MEDIUM, LARGE)] == [
        (300, 101),
        (800, 267),
        (2400, 800),
    ]
    assert shown(save(tmp_path / "b.png"), MEDIUM).size == (60, 40)


def test_bad_files_are_named_and_skipped_while_the_rest_load(db, tmp_path):
    good = save(tmp_path / "Baroque" / "no.-1.v2.JPG", Image.effect_noise((300, 300), 60))
    save(tmp_path / "Baroque" / ".hidden.jpg")
    save(tmp_path / ".cache" / "a.jpg")
    save(tmp_path / "Baroque" / "no.-1.v2.png")
    (tmp_path / "Baroque" / "cut.jpg").write_bytes(good.read_bytes()[:3000])
    (tmp_path / "Baroque" / "text.jpg").write_text("not a picture")
    (tmp_path / "Baroque" / "bomb.png").write_bytes(png_claiming(50_000, 50_000))
    (tmp_path / "Baroque" / "gone.jpg").symlink_to("nowhere")
    (tmp_path / "Baroque" / "loop").symlink_to(tmp_path)
    report = store(tmp_path)
    reasons = {item["file"].rpartition("/")[2]: item["reason"] for item in report.skipped}
    assert list(Painting.objects.values_list("key", flat=True)) == ["Baroque/no.-1.v2"]
    assert reasons.keys() == {"cut.jpg", "text.jpg", "bomb.png", "gone.jpg", "no.-1.v2.png"}
    assert "over the limit" in reasons["bomb.png"]
    assert "same style and name" in reasons["no.-1.v2.png"]


def test_a_flat_folder_gives_its_name_as_the_style(db, tmp_path, monkeypatch):
    save(tmp_path / "Sketches" / "a.png")
    monkeypatch.chdir(tmp_path / "Sketches")
    store(tmp_path.__class__("."))
    assert Painting.objects.get().key == "Sketches/a"


def test_a_second_run_handles_only_what_changed_and_leaves_the_files_alone(db, tmp_path):
    paths = [save(tmp_path / "S" / f"{name}.png", Image.new("RGB", (9, 9), name)) for name in ("red", "blue", "green")]
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths]
    assert store(tmp_path).added == 3
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths] == before
    Embedding.objects.bulk_create(Embedding(painting=each, vector=b"", sketch=b"") for each in Painting.objects.all())
    save(paths[0], Image.new("RGB", (9, 9), "white"))
    os.utime(paths[1], (0, 0))
    shutil.copy(paths[2], tmp_path / "S" / "copy.png")
    report = store(tmp_path)
    assert (report.added, report.changed, report.unchanged) == (1, 1, 2)
    assert set(Embedding.objects.values_list("painting__name", flat=True)) == {"blue", "green"}


def test_rows_link_when_their_picture_arrives(db, tmp_path):
    import_rows([["S", "cafe\u0301", "awe", "", 1]])
    save(tmp_path / "S" / "caf\u00e9.jpg")
    store(tmp_path)
    painting = Painting.objects.get()
    assert (painting.name, painting.width, painting.annotations.count()) == ("cafe\u0301", 60, 1)


def test_a_folder_without_pictures_is_refused(db, tmp_path):
    with pytest.raises(InputError, match="holds no JPEG"):
        store(tmp_path)


def test_every_format_is_imported_and_the_common_one_wins_a_name(db, tmp_path):
    for name in ("a.heic", "b.avif", "c.jfif", "d.gif", "e.bmp", "f.jp2", "g.HEIC"):
        save(tmp_path / "S" / name)
    save(tmp_path / "S" / "g.JPG", Image.new("RGB", (70, 40)))
    (tmp_path / "S" / "g.xmp").touch()
    report = store(tmp_path)
    assert dict(Painting.objects.values_list("name", "width")) == dict.fromkeys("abcdef", 60) | {"g": 70}
    assert ([each[-5:] for each in report.ignored], len(report.skipped)) == (["g.xmp"], 1)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_without_its_end_marker_is_whole_and_one_cut_sooner_is_not(tmp_path, options):
    path = save(tmp_path / "a.jpg", scene(1), **options)
    data, whole = path.read_bytes(), render(path)
    for lost in (1, 2):
        path.write_bytes(data[:-lost])
        assert render(path) == whole
    restart = data.rfind(b"\xff\xd3")
    for kept in (len(data) // 2, len(data) - 200, *[restart] * (restart > 0)):
        path.write_bytes(data[:kept])
        with pytest.raises(InputError, match="truncated"):
            render(path)


def exif_of(*fields):
    entries = b"".join(struct.pack("<HHI4s", *field) for field in fields)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(fields)) + entries + bytes(4)


@pytest.mark.parametrize(
    ("exif", "size"),
    [
        (exif_of((0x0112, 3, 1, b"\x08"), (0x011A, 2, 4, b"big")), (40, 60)),  # the resolution as text
        (exif_of((0x0112, 2, 3, b"up")), (60, 40)),
        (b"Exif\0\0not a TIFF header", (60, 40)),
    ],
)
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_odd_exif_stops_nothing(tmp_path, name, exif, size):
    assert shown(save(tmp_path / name, exif=exif)).size == size
