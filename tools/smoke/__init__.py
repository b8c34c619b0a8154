"""Following the README and the guide in a new install: ``python run.py smoke``."""
