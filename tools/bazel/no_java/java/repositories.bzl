"""Stands in for rules_java, which every WORKSPACE loads and a C++ build never uses."""

def rules_java_dependencies():
    pass

def rules_java_toolchains(name = None):  # buildifier: disable=unused-variable
    pass
