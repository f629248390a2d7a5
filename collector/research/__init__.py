"""Analyses, speakers and teaching: small models on frozen CLIP features."""

ANALYSES = {
    "disagreement": "collector.research.disagreement.analysis.analyse",
    "reporting-bias": "collector.research.reporting_bias.analysis.analyse",
    "semantic-space": "collector.research.semantics.analysis.analyse",
}
