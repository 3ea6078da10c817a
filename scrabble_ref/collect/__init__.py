"""From a course site's download to a folder of entries. No student's code runs here.

`export` lists the download, and `sites` sorts its files into one hand-in for each person or team.
`matching` finds each one's row of the `roster`, and `enrolment` fills the row in, with one of the
`aliases` as its entry's name. `contents` makes the entry's files, `names` takes real names out of
their paths, and `folder` writes them. `collection` does these in that order.
"""
