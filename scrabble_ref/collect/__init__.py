"""From a course site's download to a folder of entries. No student's code runs here.

`export` lists the download, and `sites` sorts its files into one hand-in for each person or team.
`roster` gives each hand-in its entry's name, which starts as one of the `aliases`. `contents` makes
the entry's files, `names` takes real names out of their paths, and `folder` writes them.
`collection` does these in that order.
"""
