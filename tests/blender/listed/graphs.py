"""The library and its motion graph."""

ELSEWHERE = {"library_add", "library_add_files"}
