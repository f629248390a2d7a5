"""Times staff forms over HTTP, from sending one until the page that follows has loaded."""

import time
from collections import defaultdict
from statistics import median

from benchmarks.common import tabulate
from tests.support.site import Site
from tests.support.tabs import Admin

RUNS = 5
LEDGER, QUEUE, SETTINGS = "/console/studies/1/pay/", "/console/review/1/", "/console/collector/study/1/change/"


def time_forms(site: Site) -> dict[str, str]:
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
    return {name: f"{1000 * median(seconds):.0f} ms" for name, seconds in samples.items()}


if __name__ == "__main__":
    tabulate(__doc__, "Form", time_forms)
