"""`import_paintings` on real-size files, beside open_clip's preprocessing and fp32 model plus a Pillow thumbnail."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import DIPTYCH, measure, print_table
from tests.support.site import Site

BASELINE = """
import io, sys, pathlib, numpy, open_clip, torch
from PIL import Image
model, preprocess = open_clip.create_model_from_pretrained("ViT-B-32-quickgelu", pretrained="openai")
paths, vectors = sorted(pathlib.Path(sys.argv[1]).iterdir()), []
for start in range(0, len(paths), 32):
    with torch.inference_mode():
        pixels = torch.stack([preprocess(Image.open(path)) for path in paths[start:start + 32]])
        vectors.append(model.eval().encode_image(pixels))
    for path in paths[start:start + 32]:
        image = Image.open(path).convert("RGB")
        image.thumbnail((320, 320))
        image.save(io.BytesIO(), "JPEG")
numpy.save(sys.argv[2], torch.nn.functional.normalize(torch.cat(vectors), dim=1).numpy())
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="JPEG files.")
    parser.add_argument("--copies", type=int, default=16, help="Of each file, in the larger run.")
    options = parser.parse_args()
    originals, runs = sorted(options.folder.glob("*.jpg")), {}
    with TemporaryDirectory() as scratch:
        for copies in (1, options.copies):
            folder = Path(scratch, f"pictures{copies}")
            folder.mkdir()
            for path in originals:
                for copy in range(copies):
                    (folder / f"{path.stem}-{copy}.jpg").write_bytes(path.read_bytes() + bytes(copy))
            site = Site(Path(scratch, f"site{copies}"))
            site.run("stats")
            runs["Baseline", copies] = measure([sys.executable, "-c", BASELINE, folder, Path(scratch, "exact.npy")])
            runs["Diptych", copies] = measure([*DIPTYCH, "import_paintings", folder], site.environment)
        ours = [
            np.frombuffer(vector, "<f4")
            for (vector,) in site.query("SELECT vector FROM collector_embedding ORDER BY painting_id")
        ]
        cosines = (np.array(ours) * np.load(Path(scratch, "exact.npy"))).sum(1)

    more = len(originals) * (options.copies - 1)
    print_table(
        [
            "",
            f"{len(originals)} pictures",
            f"{len(originals) * options.copies} pictures",
            "Each further picture",
            "Its CPU time",
        ],
        (
            [
                name,
                runs[name, 1],
                runs[name, options.copies],
                *(
                    f"{1000 * (runs[name, options.copies][part] - runs[name, 1][part]) / more:.0f} ms"
                    for part in (0, 1)
                ),
            ]
            for name in ("Baseline", "Diptych")
        ),
    )
    print(f"\nCosine to the baseline's embeddings: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    main()
