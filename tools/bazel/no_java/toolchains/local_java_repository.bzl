"""Stands in for rules_java's search for a local JDK."""

def local_java_repository(**_kwargs):
    pass
