"""Translates a parsed query into a typed plan of CPGQL steps."""
