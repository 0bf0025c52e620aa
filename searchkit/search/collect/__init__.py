"""This package picks the documents to show from the matches, and counts what there is.

A collector is a function with the parameters of `page.page_of`, in a file of its own.
"""
