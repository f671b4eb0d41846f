"""The Ray driver: validators, look-ups and the embedded model run on a cluster, and all else stays here."""
