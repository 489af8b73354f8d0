"""Users' files, in a straight line.

`opening` unpacks and decodes. `formats`, `delimited` and `arff` split the content into `cells`,
and `layout` finds the table among them. Its columns are then typed for a table to learn from
(`user_files`, `labels`), or read as a model's were (`new_rows`).
"""
