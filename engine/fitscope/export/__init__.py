"""A fit in the forms that others take: tables, equations, a script, a report."""
