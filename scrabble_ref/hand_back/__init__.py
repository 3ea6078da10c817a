"""From a finished grading to the two files that a teacher uploads: the marks and the feedback.

`site_sheet` reads the course site's own sheet, `recipients` says who gets each entry's mark, and
`files` writes both files. Real names go into those files, and never into the database or a report.
"""
