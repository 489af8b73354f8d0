"""`sumsep check`: do the committed results still hold?"""
