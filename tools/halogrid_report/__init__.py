"""The parts of tools/halogrid-report."""
