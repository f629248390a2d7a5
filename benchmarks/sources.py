"""`import_paintings` from a zip, Parquet and addresses, beside a folder and beside img2dataset."""

import argparse
import multiprocessing
import shutil
import statistics
import zipfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import DIPTYCH, Usage, measure, print_table
from tests.support.host import Host
from tests.support.site import Site

ROWS_PER_GROUP = 100  # as Hugging Face writes pictures


def write_sources(originals: list[Path], count: int, scratch: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    (folder := scratch / "pictures").mkdir()
    for number in range(count):
        data = originals[number % len(originals)].read_bytes() + bytes(number // len(originals))
        (folder / f"{number:06}.jpg").write_bytes(data)
    paths = sorted(folder.iterdir())
    with zipfile.ZipFile(scratch / "pictures.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in paths:
            archive.write(path, path.name)
    schema = pa.schema({"image": pa.struct({"bytes": pa.binary(), "path": pa.string()})})
    with pq.ParquetWriter(scratch / "pictures.parquet", schema) as writer:
        for start in range(0, count, ROWS_PER_GROUP):
            cells = [{"bytes": path.read_bytes(), "path": None} for path in paths[start : start + ROWS_PER_GROUP]]
            writer.write_table(pa.table({"image": cells}, schema))


def serve(host: Host, scratch: Path) -> Path:
    def page(path: Path) -> Callable[[Any], None]:
        return lambda request: request.answer(200, path.read_bytes(), Content_Type="image/jpeg")

    rows = [f"{path.name},{host.add(f'/{path.name}', page(path))}" for path in sorted(scratch.glob("pictures/*"))]
    (table := scratch / "addresses.csv").write_text("\n".join(["file_name,url", *rows]))
    return table


def time_import(empty: Site, count: int, *arguments: Any) -> Usage:
    with TemporaryDirectory() as folder:
        site = Site(Path(folder), no_proxy="*")
        shutil.copytree(empty.home, site.home)
        usage = measure([*DIPTYCH, "import_paintings", *arguments], site.environment)
        if "--dry-run" not in arguments and site.query("SELECT COUNT(*) FROM collector_embedding") != [(count,)]:
            raise RuntimeError(f"Not every picture of {arguments[0]} was imported.")
    return usage


def time_img2dataset(program: str, empty: Site, count: int, table: Path, connections: int) -> Usage:
    """Its quickest form, which saves each file as it comes, and then an import of that folder."""
    with TemporaryDirectory() as folder:
        how = {"url_list": table, "input_format": "csv", "output_folder": folder, "output_format": "files"}
        how |= {"processes_count": 1, "thread_count": connections, "disable_all_reencoding": True, "resize_mode": "no"}
        environment = empty.environment | {"NO_ALBUMENTATIONS_UPDATE": "1", "WANDB_MODE": "disabled"}
        download = measure([program, *(f"--{name}={value}" for name, value in how.items())], environment)
        then = time_import(empty, count, folder)
    return Usage(download.seconds + then.seconds, download.cpu_seconds + then.cpu_seconds, then.megabytes)


def time_sources(options: argparse.Namespace, count: int) -> dict[str, list[Usage]]:
    runs, host = defaultdict(list), Host(delay=0.1)
    with TemporaryDirectory() as name:
        scratch, originals = Path(name), sorted(options.folder.rglob("*.jpg"))
        # In a process of its own, since a child's peak memory starts at its parent's.
        writer = multiprocessing.Process(target=write_sources, args=(originals, count, scratch))
        writer.start()
        writer.join()
        print(f"\n{count:,} pictures, {(scratch / 'pictures.zip').stat().st_size / 2**20:,.0f} MB\n")
        (empty := Site(scratch / "empty", no_proxy="*")).run("stats")
        table, preview = serve(host, scratch), ["--dry-run"] if options.preview else []
        for _ in range(options.runs):
            for label, source in {"Folder": "pictures", "Zip": "pictures.zip", "Parquet": "pictures.parquet"}.items():
                runs[label].append(time_import(empty, count, scratch / source, *preview))
            for connections in [] if options.preview else options.connections:
                runs[f"Addresses, {connections} at once"].append(
                    time_import(empty, count, table, "--connections", connections)
                )
                if options.img2dataset:
                    runs[f"img2dataset and a folder, {connections} at once"].append(
                        time_img2dataset(options.img2dataset, empty, count, table, connections)
                    )
    host.close()
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="JPEG files, which are repeated as often as needed.")
    parser.add_argument("--pictures", type=int, nargs="+", default=[300])
    parser.add_argument("--connections", type=int, nargs="*", default=[4, 16])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--preview", action="store_true", help="Only read and decode, so that CLIP hides nothing.")
    parser.add_argument("--img2dataset", default=shutil.which("img2dataset"), help="The program, to compare with.")
    options = parser.parse_args()
    for count in options.pictures:
        runs = time_sources(options, count)
        medians = {name: Usage(*map(statistics.median, zip(*each, strict=True))) for name, each in runs.items()}
        print_table(
            ["Source", "Median", "Times the folder's", "Each run, s"],
            (
                [
                    name,
                    median,
                    f"{median.seconds / medians['Folder'].seconds:.2f}",
                    ", ".join(f"{each.seconds:.1f}" for each in runs[name]),
                ]
                for name, median in medians.items()
            ),
        )


if __name__ == "__main__":
    main()
