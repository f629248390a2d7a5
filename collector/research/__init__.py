"""Analyses, speakers and teaching: small models on frozen CLIP features."""
