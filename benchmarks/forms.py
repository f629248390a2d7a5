"""Times staff forms over HTTP, from sending one until the page that follows has loaded."""

import argparse
import time
from collections import defaultdict
from statistics import median

from benchmarks.common import add_installation_options, generated, print_table
from tests.support.site import Site
from tests.support.tabs import Admin

RUNS = 5
LEDGER, QUEUE, SETTINGS = "/console/studies/1/pay/", "/console/review/1/", "/console/collector/study/1/change/"


def time_forms(site: Site) -> dict[str, float]:
    site.environment["REDIS_URL"] = "redis://unused"  # so that no runner starts
    site.run("stats")
    site.query("UPDATE collector_visit SET payment = 'owed'")
    site.serve()
    admin, samples = Admin(site, "timer"), defaultdict(list)
    for run in range(RUNS):
        ticked = list(range(1 + 50 * run, 51 + 50 * run))
        forms = {
            "Accept an answer": (QUEUE, "Accept A", {}),
            "Exclude an answer": (QUEUE, "Exclude X", {"reason": "Off topic"}),
            "Save the settings": (SETTINGS, "Save", {"title": f"Title {run}"}),
            "Mark 50 visits as paid": (LEDGER, "Apply", {"action": "paid", "visit": ticked}),
            "Set 50 bonuses": (LEDGER, "Apply", {"action": "bonus", "amount": "0.50", "visit": ticked}),
            "Batch them": (LEDGER, "Batch the new bonuses", {}),
        }
        for name, (address, label, typed) in forms.items():
            send = admin.form(address, label, **typed)
            started = time.perf_counter()
            send().raise_for_status()
            samples[name].append(time.perf_counter() - started)
        for name, address in (("Open the ledger", LEDGER), ("Open the study's page", "/console/studies/1/")):
            samples[name].append(admin.client.get(address).raise_for_status().elapsed.total_seconds())
    return {name: median(seconds) for name, seconds in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_installation_options(parser)
    options = parser.parse_args()
    header, table = ["Form"], defaultdict(list)
    for scale in options.scale:
        for database in options.database:
            header.append(f"{scale:g}×, {database}")
            with generated(scale, database, options.cache) as site:
                for name, seconds in time_forms(site).items():
                    table[name].append(f"{1000 * seconds:.0f} ms")
    print_table(header, ([name, *results] for name, results in table.items()))


if __name__ == "__main__":
    main()
