"""Faster ways to the plain compiler's results. A test holds the two equal."""

from oxml_mcp.xpath.fast.compiler import FastCompiler

__all__ = ["FastCompiler"]
