"""Stands in for rules_java's JDK template."""

JDK_BUILD_TEMPLATE = ""
