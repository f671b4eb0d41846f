"""An executor of user code on a Ray cluster: validators, look-ups and the embedded model. All else stays here."""
