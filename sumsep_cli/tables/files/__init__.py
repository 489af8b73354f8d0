"""Users' files, in a straight line.

`opening` unpacks and decodes. `formats`, `delimited` and `arff` split the content into `cells`,
and `layout` finds the table among them. `values` and `labels` give each column its type, for a
table to learn from (`user_files`) or for rows to predict (`new_rows`).
"""
