"""Thin front ends: the command line, the local pages and the MCP server."""
