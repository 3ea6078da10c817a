"""From a finished grading to the two files that a teacher uploads: the marks and the feedback.

`site_sheet` reads the course site's own sheet, `recipients` says who gets each entry's mark,
`files` writes both files, and `summary` tells the teacher of them. Real names go into those files,
and never into the database or a report.
"""
