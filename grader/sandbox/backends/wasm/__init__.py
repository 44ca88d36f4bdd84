"""The back end that confines on any system: each child is a guest, a CPython that is compiled to WebAssembly.

A guest can reach only its own memory and what its host hands it: the library folders to read, the scratch folder to
write, a clock, and a line to the parent. A host is a process of ours that runs one guest after another under wasmtime.
It never holds a key, and is killed when its guest won't stop. Every guest starts from one snapshot of an interpreter
that has loaded `sandbox/child/`, which is built once and kept in the user's cache.
"""
