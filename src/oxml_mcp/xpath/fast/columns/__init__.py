"""Evaluates an expression for many items at once, one operator at a time.

A closure costs a Python call for each operator and item. Here each operator passes over a whole
column, mostly in C. Any part that has no such form is evaluated by its closure, row by row.
"""
